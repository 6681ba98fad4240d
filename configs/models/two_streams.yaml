# One trunk and two output streams, each with its own label. docs/models.md has the format.
#
#   train_image_classifier --model_file=configs/models/two_streams.yaml --dataset_dir=photos/list.csv \
#       --optimizer=adam --opt_epsilon=1e-8 --learning_rate=0.002 --max_number_of_steps=500
#
# The list has the columns file, label and group. TFRecords need an integer under the key group.
version: 1
name: TwoStreams
image_size: 64
preprocessing: inception

trunk:
  layers:
    - conv: {name: Conv1, depth: 16, kernel: 3, stride: 2}
    - conv: {name: Conv2, depth: 32, kernel: 3, stride: 2}

heads:
  # With no `label`, a head learns the dataset's own.
  - name: StreamA
    layers:
      - residual:
          name: Block
          repeat: 2
          layers:
            - conv: {depth: 64, kernel: 3, stride: 2}
            - conv: {depth: 64, kernel: 3}
      - global_avg_pool
      - dropout: {keep_prob: 0.8}

  - name: StreamB
    label: group
    loss_weight: 0.5
    layers:
      - branches:
          name: Mixed
          paths:
            - [conv: {depth: 32, kernel: 3, stride: 2}]
            - [conv: {depth: 16, kernel: 1}, conv: {depth: 32, kernel: 5, stride: 2}]
            - [max_pool: {kernel: 3, stride: 2, padding: same}]
      - separable: {name: Separable, depth: 64, kernel: 3, stride: 2}
      - global_avg_pool
