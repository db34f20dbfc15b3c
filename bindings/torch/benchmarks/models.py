"""Whole models with ck_instances.enable(), beside eager PyTorch with cuDNN's search on. Nothing is tuned."""

import argparse
import itertools
import statistics
from collections import defaultdict
from collections.abc import Callable

import timm
import torch
import torchvision
from timing import DEVICE, Contender, as_graph, race, relative_error

TORCHVISION = [
    *("resnet18", "resnet50", "resnext50_32x4d", "vgg16", "densenet121", "mobilenet_v3_large"),
    *("shufflenet_v2_x1_0", "efficientnet_b0", "regnet_y_3_2gf", "convnext_tiny", "vit_b_16", "swin_t"),
]
TIMM = [
    *("inception_v3", "xception41", "mobilenetv2_100", "tf_efficientnetv2_s"),
    *("cspdarknet53", "repvgg_a2", "poolformer_s12", "mixer_b16_224"),
]
FORMS = {"bf16-last": (torch.bfloat16, torch.channels_last), "f32-nchw": (torch.float32, torch.contiguous_format)}


def make_model(name: str) -> torch.nn.Module:
    with torch.device(DEVICE):
        model: torch.nn.Module = torchvision.models.get_model(name) if name in TORCHVISION else timm.create_model(name)
    # Some start with a last layer of zeros. All gradients would then be zeros, on which a GPU runs faster.
    for layer in model.modules():
        if isinstance(layer, torch.nn.Linear) and not layer.weight.any():
            layer.reset_parameters()
    return model


def step_of(
    model: torch.nn.Module, forward: Callable[..., torch.Tensor], x: torch.Tensor
) -> Callable[[], torch.Tensor]:
    parameters = list(model.parameters())

    def step() -> torch.Tensor:
        with torch.set_grad_enabled(model.training):
            y = forward(x)
            if model.training:
                torch.autograd.grad(y.float().square().mean(), parameters)
        return y.detach()

    return step


def seeded_result(contender: Contender) -> torch.Tensor:
    torch.manual_seed(0)
    with contender.routing():
        result = contender.step()
    assert isinstance(result, torch.Tensor)
    return result


def measure(model: torch.nn.Module, x: torch.Tensor, options: argparse.Namespace) -> dict[str, float]:
    """The time of eager PyTorch, how far our result is from its own, and each speed-up."""
    step = step_of(model, model, x)
    contenders = [Contender(step), Contender(step, is_routed=True)]
    error = relative_error(seeded_result(contenders[1]), seeded_result(contenders[0]))
    if options.compile:
        torch.compiler.reset()
        compiled = step_of(model, torch.compile(model), x)
        contenders += [Contender(compiled), Contender(compiled, is_routed=True)]
    eager, *others = race(contenders, options.rounds)
    figures = {"torch_ms": eager, "error": error}
    figures |= {name: eager / time for name, time in zip(("ours", "compiled", "both"), others, strict=False)}
    if DEVICE == "cuda":
        theirs, ours = race([as_graph(contender) for contender in contenders[:2]], options.rounds)
        figures["in_graphs"] = theirs / ours
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", default=TORCHVISION + TIMM, help="these, or any of timm's")
    parser.add_argument("--forms", nargs="+", choices=FORMS, default=list(FORMS))
    parser.add_argument("--modes", nargs="+", choices=["train", "infer"], default=["train", "infer"])
    parser.add_argument("--batch", type=int, default=64)
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--compile", action="store_true", help="also time torch.compile, alone and with the routing")
    options = parser.parse_args()
    torch.backends.cudnn.benchmark = True

    speed_ups: defaultdict[tuple[str, str], list[float]] = defaultdict(list)
    for name in options.models:
        model = make_model(name)
        for form, mode in itertools.product(options.forms, options.modes):
            dtype, layout = FORMS[form]
            model.to(dtype, memory_format=layout).train(mode == "train")  # type: ignore[call-overload]
            x = torch.randn(options.batch, 3, 224, 224, device=DEVICE).to(dtype, memory_format=layout)
            figures = measure(model, x, options)
            print(f"{name:20} {form:9} {mode}", *(f"{key} {value:<7.4g}" for key, value in figures.items()), flush=True)
            for key, group in itertools.product(figures.keys() - {"torch_ms", "error"}, ("all", f"{form} {mode}")):
                speed_ups[key, group].append(figures[key])
        if DEVICE == "cuda":
            torch.cuda.empty_cache()
    for (key, group), values in sorted(speed_ups.items()):
        print(f"# {key}, {group}: geometric mean {statistics.geometric_mean(values):.3f}, lowest {min(values):.3f}")


if __name__ == "__main__":
    main()
