"""A small network under autograd, autocast, graphs and torch.compile, and on its way to ckProfiler and back."""

import json
import os
import subprocess

import pytest
import torch
import torch.nn.functional as F
from support import DEVICE, TOLERANCES, assert_routed, assert_same, needs_gpu, ran_on_library, rand
from torch import nn

import ck_instances

each_layout = pytest.mark.parametrize("layout", [torch.contiguous_format, torch.channels_last], ids=str)


def network(layout=torch.channels_last):
    torch.manual_seed(0)
    return nn.Sequential(
        *(nn.Conv2d(3, 16, 3, padding=1), nn.SiLU(), nn.MaxPool2d(3, 2, 1)),
        *(nn.Conv2d(16, 16, 3, padding=1, groups=16), nn.Conv2d(16, 32, 1, bias=False), nn.BatchNorm2d(32), nn.SiLU()),
        *(nn.ConvTranspose2d(32, 8, 2, 2), nn.AvgPool2d(2), nn.AdaptiveAvgPool2d(3), nn.Flatten(), nn.Linear(72, 4)),
    ).to(DEVICE, memory_format=layout)


def images(layout=torch.channels_last):
    return rand(16, 3, 20, 20).contiguous(memory_format=layout)


@each_layout
def test_it_trains_to_the_same_loss(layout):
    x, labels = images(layout), torch.arange(16, device=DEVICE) % 4

    def losses():
        model = network(layout)
        optimizer = torch.optim.SGD(model.parameters(), lr=0.2, momentum=0.5)
        history = []
        for _ in range(40):
            optimizer.zero_grad()
            history.append(F.cross_entropy(model(x), labels))
            history[-1].backward()
            optimizer.step()
        assert history[-1] < history[0] * 0.8
        return torch.stack(history).detach()

    assert_routed(losses, "convolution", "convolution_backward", "addmm", "mm", tolerance=1e-4)


def test_autocast():
    model, x = network(), images()

    def step():
        with torch.autocast(DEVICE, torch.bfloat16):
            y = model(x)
        return y, torch.autograd.grad(y.sum(), [model[0].weight, model[-1].weight])

    assert_routed(step, "convolution", "convolution_backward", "addmm", tolerance=TOLERANCES[torch.bfloat16])


@each_layout
def test_torch_compile(layout):
    model, x = network(layout).eval(), images(layout)
    with torch.no_grad():
        with ck_instances.enable():
            ours = torch.compile(model, fullgraph=True)(x)
        assert ran_on_library() >= {"convolution", "addmm.out"}
        assert_same(ours, model(x), 1e-5)


@needs_gpu
@pytest.mark.parametrize("tune", [False, True])
def test_a_graph_replays_on_new_inputs(tune):
    model, x = network().half().eval().requires_grad_(False), images().half()
    model(x)
    graph = torch.cuda.CUDAGraph()
    with ck_instances.enable(tune=tune), torch.cuda.graph(graph):
        y = model(x)
    assert "convolution" in ran_on_library()
    x.copy_(images())
    graph.replay()
    assert_same(y, model(x))


@needs_gpu
def test_a_graph_never_holds_both_kernels():
    x = rand(37, 53)

    def captured():
        with ck_instances.enable(), torch.cuda.graph(torch.cuda.CUDAGraph()):
            x.softmax(1)
        return ran_on_library()

    assert captured() == set()
    assert_routed(lambda: x.softmax(1), "_softmax")
    assert captured() == {"_softmax"}


def step_of(layout):
    model, x = network(layout), images(layout)
    a, b = rand(3, 40, 24), rand(3, 24, 16)
    large, last = rand(64, 96, 96), images()

    def step():
        F.layer_norm(model(x), [4]).softmax(1).sum().backward()
        torch.baddbmm(a @ b, a, b, beta=2), large.permute(2, 0, 1).contiguous(), large * large[0], a.max(1)
        # The network's own are so small that in NCHW they may stay with PyTorch.
        F.max_pool2d(last, 2)

    return step


@pytest.mark.skipif("CK_PROFILER" not in os.environ, reason="CK_PROFILER does not name ckProfiler")
@each_layout
def test_a_recorded_workload_tunes_the_model(layout, tmp_path):
    step, workload, tuned = step_of(layout), tmp_path / "model.txt", tmp_path / "tuned.jsonl"
    with ck_instances.record(workload):
        step(), step()
    lines = workload.read_text().splitlines()
    calls = sum(row.calls for row in ck_instances.report() if row.instance)
    assert sum(int(line.split()[-1]) for line in lines) == calls
    assert {line.split()[0] for line in lines} == {
        "gemm",
        "conv",
        "pool",
        "permute",
        "norm",
        "softmax",
        "reduce",
        "elementwise",
    }

    threads = {"OMP_NUM_THREADS": str(torch.get_num_threads())}
    profile = [os.environ["CK_PROFILER"], "run", workload, "--db", tuned, "--budget", "0"]
    subprocess.run(profile, check=True, env=os.environ | threads)
    stored = tuned.read_text()
    winners = {json.loads(line)["instance"] for line in stored.splitlines()}
    ck_instances.report(reset=True)
    # A problem without a stored winner would be tuned now, and added to the file.
    with ck_instances.enable(tune=True, tuning_file=tuned):
        step()
    assert tuned.read_text() == stored
    assert {row.instance for row in ck_instances.report() if row.instance} <= winners


def test_tuning_on_first_use(tmp_path):
    a, tuned = rand(33, 65), tmp_path / "tuned.jsonl"
    with ck_instances.enable(tune=True, tuning_file=tuned):
        ours = a @ a.T, a @ a.T
    (line,) = tuned.read_text().splitlines()
    assert [(row.instance, row.calls) for row in ck_instances.report() if row.operator == "mm"] == [
        (json.loads(line)["instance"], 2)
    ]
    assert_same(ours[0], a @ a.T)


def test_a_recording_that_cannot_be_written_fails_at_once(tmp_path):
    with pytest.raises(FileNotFoundError):
        ck_instances.record(tmp_path / "missing" / "model.txt")
