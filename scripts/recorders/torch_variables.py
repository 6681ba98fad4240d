"""A PyTorch model's tensors as our variables: their names, layouts and golden values."""

# The lint environment has none of these libraries, and so none of their types.
# mypy: ignore-errors

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch
from recording import golden

ZEROS, ONES, NORMAL = "constant:0", "constant:1", "normal:0.02"


def in_our_layout(tensor: torch.Tensor) -> torch.Tensor:
    """A view, with weights as [height, width, in, out], or a depthwise kernel's with 1 last."""
    if tensor.ndim == 4 and tensor.shape[1] == 1:
        return tensor.permute(2, 3, 0, 1)
    if tensor.ndim == 2:
        tensor = tensor[:, :, None, None]
    return tensor.permute(2, 3, 1, 0) if tensor.ndim == 4 else tensor


@dataclass
class Variable:
    name: str
    tensor: torch.Tensor
    initializer: str
    offset: float
    scale: float
    view: Callable[[torch.Tensor], torch.Tensor] = in_our_layout

    @property
    def is_trainable(self) -> bool:
        return self.tensor.requires_grad

    @property
    def is_decayed(self) -> bool:
        return self.name.endswith("weights")

    def row(self) -> list:
        shape = list(self.view(self.tensor).shape)
        trainable, decayed = int(self.is_trainable), int(self.is_decayed)
        return [self.name, shape, trainable, self.initializer, decayed, self.offset, self.scale]


def setting(name: str, value: float) -> Variable:
    return Variable(name, torch.zeros(1), f"constant:{value:g}", value, 0)


def of_product(scope: str, module: torch.nn.Module, gain: float, is_head: bool) -> list[Variable]:
    """A convolution's, or a linear layer's."""
    weights, biases = "kaiming_fan_out", ZEROS
    if scope.startswith(("vit", "dinov2", "convnext")):
        weights = NORMAL
    elif is_head and scope.startswith("resnet"):
        weights = biases = f"uniform:{np.float32(module.in_features**-0.5):.7g}"
    elif is_head:
        weights = f"uniform:{np.float32(module.out_features**-0.5):.7g}"

    scale = 0.03 if is_head else round((gain / module.weight[0].numel()) ** 0.5, 3)
    leaf = "depthwise_weights" if getattr(module, "groups", 1) > 1 else "weights"
    variables = [Variable(f"{scope}/{leaf}", module.weight, weights, 0, scale)]
    if module.bias is not None:
        variables.append(Variable(f"{scope}/biases", module.bias, biases, 0, 0.1))
    return variables


def of_batch_norm(scope: str, module: torch.nn.Module) -> list[Variable]:
    # With full-size branches, so many blocks would magnify float32's rounding in training.
    damping = 0.25 if scope.startswith(("resnet101", "resnet152")) and scope.endswith("3") else 1
    return [
        Variable(f"{scope}/BatchNorm/gamma", module.weight, ONES, damping, 0.2 * damping),
        Variable(f"{scope}/BatchNorm/beta", module.bias, ZEROS, 0, 0.2),
        Variable(f"{scope}/BatchNorm/moving_mean", module.running_mean, ZEROS, 0, 0.1),
        Variable(f"{scope}/BatchNorm/moving_variance", module.running_var, ONES, 1, 0.3),
    ]


def of_layer_norm(scope: str, module: torch.nn.Module) -> list[Variable]:
    return [
        Variable(f"{scope}/gamma", module.weight, ONES, 1, 0.2),
        Variable(f"{scope}/beta", module.bias, ZEROS, 0, 0.2),
        setting(f"{scope}/epsilon", module.eps),
    ]


def of_tokens(scope: str, model: torch.nn.Module) -> list[Variable]:
    def of_class(tensor: torch.Tensor) -> torch.Tensor:
        return tensor[0, 0]

    def of_patches(tensor: torch.Tensor) -> torch.Tensor:
        return tensor[0, 1:].view(*model.patch_embed.grid_size, -1)

    return [
        Variable(f"{scope}/cls_token", model.cls_token, "normal:1e-06", 0, 0.2, of_class),
        Variable(f"{scope}/pos_embed/class", model.pos_embed, NORMAL, 0, 0.2, of_class),
        Variable(f"{scope}/pos_embed/patches", model.pos_embed, NORMAL, 0, 0.2, of_patches),
        setting(f"{scope}/pos_embed/antialias", 1),
    ]


def layer_scale_after(path: str, model: torch.nn.Module) -> torch.Tensor | None:
    """We keep it with the last product of its branch."""
    parameters = dict(model.named_parameters())
    for last, scale in (("attn.proj", "ls1.gamma"), ("mlp.fc2", "ls2.gamma"), ("mlp.fc2", "gamma")):
        name = path.removesuffix(last) + scale
        if path.endswith(last) and name in parameters:
            return parameters[name]
    return None


def variables_of(name: str, model: torch.nn.Module, gain: float) -> list[Variable]:
    """In the order in which we declare them."""
    variables = []
    head = [module for module in model.modules() if isinstance(module, torch.nn.Linear)][-1]
    for path, module in model.named_modules():
        own_scope = f"{name}/{path.replace('.', '/')}"
        if isinstance(module, torch.nn.Conv2d | torch.nn.Linear):
            scope = own_scope  # A batch norm lies in that of the convolution before it.
            variables += of_product(scope, module, gain, module is head)
        elif isinstance(module, torch.nn.BatchNorm2d):
            variables += of_batch_norm(scope, module)
        elif isinstance(module, torch.nn.LayerNorm):
            variables += of_layer_norm(own_scope, module)

        if path == "patch_embed.proj":
            variables += of_tokens(name, model)
        if (scale := layer_scale_after(path, model)) is not None:
            initializer = f"constant:{scale[0].item():g}"
            variables.append(Variable(f"{scope}/layer_scale", scale, initializer, 0.5, 0.2))
    return variables


def fill_with_golden(variables: list[Variable]) -> None:
    for variable in variables:
        view = variable.view(variable.tensor.data)
        values = variable.offset + variable.scale * golden(variable.name, np.arange(view.numel()))
        view.copy_(torch.tensor(values).float().reshape(view.shape))
