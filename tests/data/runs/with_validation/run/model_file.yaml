{name: Tiny, image_size: 8, preprocessing: lenet, trunk: {layers: [{conv: {depth: 8, stride: 2}}]}, heads: [{name: Class, layers: [max_pool]}]}
