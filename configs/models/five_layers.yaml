# Five 3x3 convolutions with batch norm, for pictures of about 28 px.
# --recipe=fashion_mnist_five_layers trains it.
version: 1
name: FiveLayers
image_size: 28
preprocessing: resize

defaults:
  batch_norm: {decay: 0.9, epsilon: 0.00001}

trunk:
  layers:
    - conv: {name: Conv1, depth: 32}
    - max_pool
    - conv: {name: Conv2, depth: 64}
    - conv: {name: Conv3, depth: 64}
    - max_pool
    - conv: {name: Conv4, depth: 128}
    - conv: {name: Conv5, depth: 128}

heads:
  - name: Head
    layers:
      - max_pool: {kernel: 3}
      - dropout: {keep_prob: 0.8}
