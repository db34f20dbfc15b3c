"""ResNet-50 inference in f16 with batch norm folded: cuDNN's fused calls beside torch.ops.ck, each from a graph."""

import argparse
from collections.abc import Callable
from functools import partial
from typing import Any

import torch
import torchvision
from timing import Contender, as_graph, race, relative_error
from torch.fx.experimental.optimization import fuse

Tensor = torch.Tensor
Convolve = Callable[[Any, Tensor, bool, Tensor | None], Tensor]


def with_cudnn(layer: Any, x: Tensor, relu: bool, residual: Tensor | None) -> Tensor:
    geometry = layer.stride, layer.padding, layer.dilation, 1
    if not relu:
        return torch.conv2d(x, layer.weight, layer.bias, *geometry)
    if residual is None:
        return torch.cudnn_convolution_relu(x, layer.weight, layer.bias, *geometry)
    return torch.cudnn_convolution_add_relu(x, layer.weight, residual, 1, layer.bias, *geometry)


def with_ours(layer: Any, x: Tensor, relu: bool, residual: Tensor | None) -> Tensor:
    activation = "relu" if relu else "none"
    y: Tensor = torch.ops.ck.convolution(x, layer.weight, layer.bias, residual, activation, layer.stride, layer.padding)
    return y


def infer(model: Any, convolve: Convolve, x: Tensor) -> Tensor:
    x = model.maxpool(convolve(model.conv1, x, True, None))
    for block in (block for stage in "1234" for block in getattr(model, "layer" + stage).children()):
        skip = convolve(block.downsample.get_submodule("0"), x, False, None) if hasattr(block, "downsample") else x
        x = convolve(block.conv3, convolve(block.conv2, convolve(block.conv1, x, True, None), True, None), True, skip)
    y: Tensor = model.fc(x.mean([2, 3]))
    return y


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("batches", nargs="*", type=int, default=[1, 32, 128])
    torch.backends.cudnn.benchmark = True
    model: Any = fuse(torchvision.models.resnet50().eval())
    model.to("cuda", torch.half, memory_format=torch.channels_last).requires_grad_(False)
    for batch in parser.parse_args().batches:
        x = torch.randn(batch, 3, 224, 224, device="cuda").to(torch.half, memory_format=torch.channels_last)
        theirs, ours = partial(infer, model, with_cudnn, x), partial(infer, model, with_ours, x)
        error = relative_error(ours(), theirs())
        contenders = [Contender(theirs), Contender(ours), Contender(ours, is_routed=True)]
        cudnn, fused, routed = race([as_graph(contender) for contender in contenders], rounds=15)
        print(
            f"batch {batch}: cuDNN {cudnn:.3f} ms, speed-up {cudnn / fused:.3f}, with enable() for the pooling and the",
            f"last layer {cudnn / routed:.3f}, error {error:.1e}",
        )


if __name__ == "__main__":
    main()
