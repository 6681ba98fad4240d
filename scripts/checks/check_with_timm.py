"""Fine-tunes a model of each family briefly, exports it, and compares timm's logits with ours.

timm also prepares the picture, as the exported config.json says. Run this through
check_with_timm.sh, which installs it.
"""

import importlib
import json
import subprocess
import sys
import tempfile
from pathlib import Path

# Imported by name, so that mypy can check the rest without their being installed.
pillow = importlib.import_module("PIL.Image")
timm = importlib.import_module("timm")
torch = importlib.import_module("torch")

FIXTURES = Path(__file__).resolve().parents[2] / "tests" / "fixtures"
TOLERANCE = 1e-4  # Of the largest logit.

FROM_THE_HUB = [
    "timm/resnet18.a1_in1k",
    "microsoft/resnet-50",
    "timm/mobilenetv3_small_100.lamb_in1k",
    "timm/mobilenetv4_conv_small.e2400_r224_in1k",
    "timm/efficientnet_b0.ra_in1k",
    "timm/tf_efficientnetv2_s.in21k_ft_in1k",
    "timm/convnext_tiny.fb_in1k",
    "timm/vit_small_patch16_224.augreg_in21k_ft_in1k",
    "google/vit-base-patch16-224",
    "facebook/dinov2-small",
]
FROM_SCRATCH = ["mobilenet_v1", "mobilenet_v2", "mobilenet_v3_small"]

RUNS = [
    *(["--recipe=finetune", f"--checkpoint_path=hf://{name}"] for name in FROM_THE_HUB),
    ["--recipe=finetune", "--model_name=vit_small", "--train_image_size=160"],
    ["--recipe=linear_probe"],
    *([f"--model_name={name}", "--preprocessing_name=torchvision"] for name in FROM_SCRATCH),
]


def run_program(*words: str) -> str:
    result = subprocess.run([sys.argv[1], *words], capture_output=True, text=True, check=False)
    if result.returncode != 0:
        sys.exit(f"FAILED: {' '.join(words)}\n{result.stderr}")
    return result.stdout


def write_picture(path: Path) -> None:
    """As a PNG, since JPEG decoders round differently."""
    coarse = torch.randint(256, (9, 12, 3), generator=torch.Generator().manual_seed(0))
    pillow.fromarray(coarse.byte().numpy()).resize((500, 375), pillow.BICUBIC).save(path)


def logits_of_timm(folder: Path, picture: Path) -> list[float]:
    model = timm.create_model(f"local-dir:{folder}", pretrained=True).eval()
    if model.pretrained_cfg["architecture"].startswith("tf_mobilenetv3"):
        # Slim rounds the sixth in these gates, as docs/export.md says. Nothing else may differ.
        for name, module in model.named_modules():
            if name.endswith(".se.gate"):
                module.register_forward_hook(lambda _gate, _x, share: share * (6 * 0.16667))
    prepare = timm.data.create_transform(**timm.data.resolve_model_data_config(model))
    with torch.no_grad():
        return list(model(prepare(pillow.open(picture))[None])[0].tolist())


def error_after(flags: list[str], folder: Path) -> float:
    run, exported, picture = folder / "run", folder / "for_timm", folder / "picture.png"
    write_picture(picture)
    run_program(
        *flags,
        f"--dataset_dir={FIXTURES / 'formats' / 'flowers'}",
        f"--train_dir={run}",
        "--batch_size=4",
        "--max_number_of_steps=6",
    )
    weights = f"--checkpoint_path={run}"
    run_program("export", weights, f"--output_file={exported / 'model.safetensors'}")
    ours = json.loads(run_program("predict", weights, "--json", "--logits", str(picture)))["logits"]
    pairs = zip(ours, logits_of_timm(exported, picture), strict=True)
    return float(max(abs(our - their) for our, their in pairs) / max(map(abs, ours)))


def main() -> None:
    failures = 0
    for flags in RUNS:
        with tempfile.TemporaryDirectory() as folder:
            error = error_after(flags, Path(folder))
        agrees = error <= TOLERANCE
        failures += not agrees
        print(f"{'ok' if agrees else 'FAILED'}: {error:.1e} after {' '.join(flags)}", flush=True)
    sys.exit(1 if failures else 0)


if __name__ == "__main__":
    main()
