"""A linear layer on a checkpoint's quantised weights."""

import torch


class QuantisedLinear(torch.nn.Module):
    """Packs the tensors of a checkpoint once, on their device. `groups` is GPTQ's g_idx.

    The packed form may change with a release, so it is no part of the state dict: keep the checkpoint.
    """

    weight: torch.Tensor
    bias: torch.Tensor | None

    def __init__(
        self,
        codes: torch.Tensor,
        scales: torch.Tensor,
        zero_points: torch.Tensor | None = None,
        groups: torch.Tensor | None = None,
        bias: torch.Tensor | None = None,
        *,
        format: str,
        in_features: int,
        weights: str = "i4",
        dtype: torch.dtype | None = None,
        gate: str = "none",
    ) -> None:
        super().__init__()
        if scales.dim() != 2:
            raise ValueError(f"the scales have {scales.dim()} axes but must have 2")
        rows_lead = format in ("plain", "compressed_tensors")
        self.out_features, count = scales.shape if rows_lead else reversed(scales.shape)
        self.in_features, self.weights, self.gate = in_features, weights, gate
        self.dtype = dtype or scales.dtype
        self.group_size = in_features // count if count > 1 else 0
        # Most checkpoints list their groups in order, and the activations then need no copy.
        if groups is not None and (
            self.group_size == 0
            or torch.equal(groups.long(), torch.arange(in_features, device=groups.device) // self.group_size)
        ):
            groups = None
        self.reordered = groups is not None
        if groups is not None and groups.long().sort().values.tolist() != [
            place // self.group_size for place in range(in_features)
        ]:
            raise ValueError(f"groups must name each of the {count} groups {self.group_size} times")
        packed = torch.ops.ck.pack_weights(
            codes,
            scales,
            zero_points,
            groups,
            format=format,
            weights=weights,
            in_features=in_features,
            dtype=self.dtype,
            gated=gate != "none",
        )
        self.register_buffer("weight", packed, persistent=False)
        self.register_buffer("bias", None if bias is None else bias.detach().to(self.dtype), persistent=False)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        if x.dtype != self.dtype or x.shape[-1] != self.in_features:
            raise ValueError(
                f"the input is {x.dtype} with {x.shape[-1]} features, "
                f"but the weights were packed for {self.dtype} with {self.in_features}"
            )
        result: torch.Tensor = torch.ops.ck.quantised_linear(
            x,
            self.weight,
            self.bias,
            self.gate,
            weights=self.weights,
            out_features=self.out_features,
            group_size=self.group_size,
            reordered=self.reordered,
        )
        return result

    def extra_repr(self) -> str:
        return (
            f"{self.in_features}, {self.out_features}, {self.weights}, group_size={self.group_size}, gate={self.gate}"
        )
