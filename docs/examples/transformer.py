"""A small transformer on four tuned kernels, which is compared with the same one in PyTorch.

It takes gradients, and then decodes in a CUDA graph and under torch.compile. It needs a GPU.
"""

import functools
from pathlib import Path
from typing import Any

import hiptune
import torch
from torch import Tensor
from torch.nn import functional

WIDTH, HEADS, WORDS, BATCH, LENGTH, PAGE = 128, 4, 64, 4, 16, 4
kernel = functools.partial(
    hiptune.Kernel,
    Path(__file__).with_suffix(".hip"),
    parameters={"BLOCK": [32, 64, 128]},
    block="BLOCK",
    key=["width"],
)


def plain_rmsnorm(x: Tensor, weight: Tensor, **_: Any) -> Tensor:
    return functional.rms_norm(x, weight.shape, weight, 1e-6)


def plain_rope(q: Tensor, k: Tensor, turns: Tensor, sign: int = 1, **_: Any) -> dict[str, Tensor]:
    cosine, sine = turns[:, ::2], sign * turns[:, 1::2]

    def turned(a: Tensor, b: Tensor) -> Tensor:
        return torch.stack([a * cosine - b * sine, a * sine + b * cosine], -1).flatten(1)

    return {"q": turned(q[:, ::2], q[:, 1::2]), "k": turned(k[:, ::2], k[:, 1::2])}


def plain_write(cache: Tensor, kv: Tensor, slots: Tensor, **_: Any) -> None:
    cache[slots] = kv


def rmsnorm_gradients(grad: dict[str, Tensor], x: Tensor, weight: Tensor) -> dict[str, Tensor]:
    dx, shares = torch.empty_like(x), torch.empty_like(x)
    rmsnorm_backward(dx, shares, grad["y"], x, weight, WIDTH)
    return {"x": dx, "weight": shares.sum(0)}


def rope_gradients(grad: dict[str, Tensor], turns: Tensor) -> dict[str, Tensor]:
    q, k = grad["q"].clone(), grad["k"].clone()
    rope(q, k, turns, WIDTH, q.stride(0), -1)
    return {"q": q, "k": k}


def linear_gradients(grad: dict[str, Tensor], a: Tensor, b: Tensor) -> dict[str, Tensor]:
    return {"a": product(grad["c"], b, turns_left=True), "b": product(grad["c"], a)}


rmsnorm = kernel(
    "rmsnorm", grid="x.shape[0]", outputs="y", reference=plain_rmsnorm, backward=rmsnorm_gradients
)
rmsnorm_backward = kernel("rmsnorm_backward", grid="x.shape[0]", outputs=["dx", "shares"])
rope = kernel(
    "rope", grid="q.shape[0]", inouts=["q", "k"], reference=plain_rope, backward=rope_gradients
)
write_cache = kernel("write_cache", grid="slots.size", inouts="cache", reference=plain_write)
GEMM_SIGNATURE = ["transA", "transB", "m", "n", "k", "alpha", "beta", "a", "b", "c"]
gemm = hiptune.Kernel.load("xgemm", signature=GEMM_SIGNATURE, backward=linear_gradients)


def product(
    left: Tensor, right: Tensor, turns_left: bool = False, turns_right: bool = False
) -> Tensor:
    """The GEMM's matrices lie by columns, so it gets the two in the other order."""
    rows, depth = left.T.shape if turns_left else left.shape
    columns = right.shape[0 if turns_right else 1]
    result = left.new_empty(rows, columns)
    gemm(111 + turns_right, 111 + turns_left, columns, rows, depth, 1.0, 0.0, right, left, result)
    return result


class Transformer(torch.nn.Module):  # type: ignore[misc, unused-ignore]
    def __init__(self) -> None:
        super().__init__()
        self.is_tuned = True
        self.embedding = torch.nn.Parameter(torch.randn(WORDS, WIDTH))
        self.scales = torch.nn.Parameter(torch.rand(2, WIDTH) + 0.5)
        self.qkv, self.up, self.down, self.head = (
            torch.nn.Parameter(torch.randn(rows, columns) / columns**0.5)
            for rows, columns in ((3 * WIDTH, WIDTH), (256, WIDTH), (WIDTH, 256), (WORDS, WIDTH))
        )
        self.places = torch.arange(LENGTH)
        self.speeds = 0.6 ** (torch.arange(WIDTH // 2) % (WIDTH // HEADS // 2))
        self.cache = torch.zeros(BATCH * LENGTH, 2 * WIDTH)
        pages = torch.randperm(BATCH * LENGTH // PAGE).view(BATCH, -1, 1)
        self.slots = (pages * PAGE + torch.arange(PAGE)).flatten(1)

    def norm(self, x: Tensor, weight: Tensor) -> Tensor:
        if not self.is_tuned:
            return plain_rmsnorm(x, weight)
        y = torch.empty_like(x)
        rmsnorm(y, x, weight, WIDTH)
        return y

    def linear(self, x: Tensor, weight: Tensor) -> Tensor:
        return product(x, weight, turns_right=True) if self.is_tuned else x @ weight.T

    def project(self, x: Tensor, positions: Tensor) -> Tensor:
        qkv = self.linear(self.norm(x, self.scales[0]), self.qkv)
        angles = positions[:, None] * self.speeds
        turns = torch.stack([angles.cos(), angles.sin()], -1).flatten(1)
        q, k = qkv[:, :WIDTH], qkv[:, WIDTH : 2 * WIDTH]
        if not self.is_tuned:
            return torch.cat([*plain_rope(q, k, turns).values(), qkv[:, 2 * WIDTH :]], 1)
        rope(q, k, turns, WIDTH, qkv.stride(0), 1)
        return qkv

    def attend(self, x: Tensor, q: Tensor, kv: Tensor, is_seen: Tensor) -> Tensor:
        q, k, v = (
            one.reshape(BATCH, -1, HEADS, WIDTH // HEADS).transpose(1, 2)
            for one in (q, kv[..., :WIDTH], kv[..., WIDTH:])
        )
        scores = (q @ k.mT / q.shape[-1] ** 0.5).masked_fill(~is_seen, -torch.inf)
        x = x + (scores.softmax(-1) @ v).transpose(1, 2).reshape(x.shape)
        hidden = functional.silu(self.linear(self.norm(x, self.scales[1]), self.up))
        return self.linear(x + self.linear(hidden, self.down), self.head)

    def forward(self, tokens: Tensor) -> Tensor:
        x, places = self.embedding[tokens.flatten()], self.places
        qkv = self.project(x, places.repeat(BATCH))
        return self.attend(x, qkv[:, :WIDTH], qkv[:, WIDTH:], places <= places[:, None])

    def decode(self, tokens: Tensor, position: Tensor) -> Tensor:
        x = self.embedding[tokens]
        qkv = self.project(x, position.expand(BATCH))
        slots = self.slots[:, position].flatten()
        write_cache(self.cache, qkv[:, WIDTH:], slots, 2 * WIDTH, qkv.stride(0))
        is_seen = self.places <= position
        return self.attend(x, qkv[:, :WIDTH], self.cache[self.slots], is_seen)


def main() -> None:
    torch.manual_seed(0)
    with torch.device("cuda"):
        model, tokens = Transformer(), torch.randint(WORDS, (BATCH, LENGTH))

    def gradients_of(forward: Any) -> tuple[Tensor, ...]:
        loss = functional.cross_entropy(forward(tokens), tokens.roll(-1, 1).flatten())
        return tuple(torch.autograd.grad(loss, list(model.parameters())))

    ours = gradients_of(model), gradients_of(torch.compile(model, fullgraph=True))
    model.is_tuned = False
    for gradients in ours:
        torch.testing.assert_close(gradients, gradients_of(model), rtol=1e-3, atol=1e-5)
    print("The gradients match")

    with torch.no_grad():
        wanted = model(tokens).view(BATCH, LENGTH, WORDS)
        model.is_tuned = True
        token, position = tokens[:, 0].clone(), tokens.new_zeros(1)
        model.decode(token, position)
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            captured = model.decode(token, position)

        def replay(*_: Tensor) -> Tensor:
            graph.replay()
            return captured

        for decode in (replay, torch.compile(model.decode, fullgraph=True)):
            model.cache.zero_()
            for place in range(LENGTH):
                token.copy_(tokens[:, place])
                position.fill_(place)
                got = decode(token, position)
                torch.testing.assert_close(got, wanted[:, place], rtol=1e-3, atol=1e-4)
    print("Both ways of decoding match")


if __name__ == "__main__":
    main()
