"""Turns the LLVM IR that Triton makes for sm_70, which lacks matrix instructions, into a host's."""

import re

SPECIAL_REGISTERS = ["tid.x", "ctaid.x", "ctaid.y", "ctaid.z", "nctaid.x", "nctaid.y", "nctaid.z"]
SHUFFLES = ["bfly", "up", "idx"]
FUNCTIONS = {"ex2": "exp2f", "lg2": "log2f", "sqrt": "sqrtf", "fma": "fmaf", "fabs": "fabsf"}
FUNCTIONS |= {"floor": "floorf", "round": "rintf", "trunc": "truncf"}
FORMULAS = {
    "div": "%r = fdiv float %a0, %a1",
    "mul": "%r = fmul float %a0, %a1",
    "add": "%r = fadd float %a0, %a1",
    "rcp": "%r = fdiv float 1.0, %a0",
    "rsqrt": "%s = call float @sqrtf(float %a0)\n%r = fdiv float 1.0, %s",
    "saturate": "%s = call float @fmaxf(float %a0, float 0.0)\n"
    "%r = call float @fminf(float %s, float 1.0)",
}
#: Older releases of libgcc lack this.
BFLOAT16_ROUNDING = """define hidden bfloat @__truncsfbf2(float %x) {
%bits = bitcast float %x to i32
%high = lshr i32 %bits, 16
%odd = and i32 %high, 1
%half = add i32 %odd, 32767
%sum = add i32 %bits, %half
%rounded = lshr i32 %sum, 16
%nan = fcmp uno float %x, %x
%chosen = select i1 %nan, i32 32767, i32 %rounded
%short = trunc i32 %chosen to i16
%r = bitcast i16 %short to bfloat
ret bfloat %r
}
"""
ASSEMBLY = re.compile(
    r'call (?P<result>\{[^}]*\}|<[^>]*>|\w+) asm (?:sideeffect )?"(?P<text>[^"]*)", '
    r'"(?P<constraints>[^"]*)"\((?P<arguments>.*)\) ?(?:#\d+)?'
)
TYPE_AT_START = re.compile(r"<[^>]*>|\w+")


def types_in(arguments: str) -> list[str]:
    flat = arguments
    while (flatter := re.sub(r"\([^()]*\)|(?<=> )<[^>]*>", "", flat)) != flat:
        flat = flatter
    return [match[0] for one in flat.split(", ") if (match := TYPE_AT_START.match(one))]


def definition(result: str, name: str, types: list[str], body: str) -> str:
    parameters = ", ".join(f"{kind} %a{i}" for i, kind in enumerate(types))
    ending = "ret void" if result == "void" else f"ret {result} %r"
    return f"define internal {result} @{name}({parameters}) {{\n{body}\n{ending}\n}}\n"


def body_of_access(text: str, result: str, types: list[str], outputs: int) -> str:
    """Loads, stores and atomics are all the assembly that plain kernels have."""

    def operand(number: str) -> str:
        place = int(number) - outputs
        return f"{types[place]} %a{place}"

    *moves, last = text.split("\\0A\\09")
    match = re.fullmatch(
        r"(?:@\$(\d+) )?(ld|st|atom)\.(\S+) (.*)\[ \$(\d+) \+ (-?\d+) \](.*);", last
    )
    if not match:
        raise NotImplementedError(f"the stand-in does not know {text}")
    predicate, action, modifiers, _, address, offset, rest = match.groups()
    pointer, values = "ptr %at", [operand(one) for one in re.findall(r"\$(\d+)", rest)]
    before = [] if result == "void" else [f"%o = alloca {result}"]
    before += [f"%at = getelementptr i8, {operand(address)}, i32 {offset}"]
    for i, move in enumerate(one for one in moves if one.startswith("mov")):
        element = result.strip("{ }").split(", ")[0]
        _, *source = re.findall(r"\$(\d+)", move)
        before += [f"%m{i} = getelementptr {element}, ptr %o, i32 {i}"]
        before += [
            f"store {operand(source[0]) if source else element + ' zeroinitializer'}, ptr %m{i}"
        ]
    if action == "ld":
        steps = [f"%v = load volatile {result}, {pointer}, align 1", f"store {result} %v, ptr %o"]
    elif action == "st":
        steps = []
        for i, value in enumerate(values):
            steps += [f"%p{i} = getelementptr {value.rpartition(' ')[0]}, {pointer}, i32 {i}"]
            steps += [f"store volatile {value}, ptr %p{i}, align 1"]
    else:
        verb = "xchg" if "exch" in modifiers else "fadd" if ".f" in modifiers else "add"
        steps = [f"%v = atomicrmw {verb} {pointer}, {values[0]} monotonic"]
        steps += [f"store {result} %v, ptr %o"]
    condition = operand(predicate) if predicate else "i1 true"
    after = [] if result == "void" else [f"%r = load {result}, ptr %o"]
    branch = [f"br {condition}, label %yes, label %end", "yes:", *steps, "br label %end", "end:"]
    return "\n".join(before + branch + after)


def body_of_intrinsic(name: str, types: list[str]) -> str:
    parts = name.split(".")
    if parts[0] == "read":
        which = SPECIAL_REGISTERS.index(".".join(parts[-2:]))
        return f"%r = call i32 @stand_in_register(i32 {which})"
    if parts[0] == "barrier":
        return "call void @stand_in_barrier()"
    if parts[0] == "bar":
        return "%r = call i32 @stand_in_shuffle(i32 0, i32 0, i32 0)"
    if parts[0] == "shfl":
        return f"%r = call i32 @stand_in_shuffle(i32 {SHUFFLES.index(parts[2])}, i32 %a1, i32 %a2)"
    if parts[0] in FORMULAS:
        return FORMULAS[parts[0]]
    passed = ", ".join(f"float %a{i}" for i in range(len(types)))
    return f"%r = call float @{FUNCTIONS[parts[0]]}({passed})"


def for_host(ir: str) -> str:
    """The result defines stand_in_call, which takes the addresses of the kernel's arguments."""
    ir = re.sub(r"^(target|!).*|,? !\w[\w.]* !\d+| addrspace\(\d\)", "", ir, flags=re.M)
    ir = re.sub(r"^attributes (#\d+) = .*", r"attributes \1 = { nounwind }", ir, flags=re.M)
    ir = re.sub(r"addrspacecast", "bitcast", ir).replace("tail call", "call")
    helpers: dict[tuple[str, ...], str] = {}
    definitions = []

    def replace_assembly(call: re.Match[str]) -> str:
        types = types_in(call["arguments"])
        form = (call["text"], call["result"], *types)
        if form not in helpers:
            helpers[form] = f"access{len(helpers)}"
            body = body_of_access(
                call["text"], call["result"], types, call["constraints"].count("=")
            )
            definitions.append(definition(call["result"], helpers[form], types, body))
        return f"call {call['result']} @{helpers[form]}({call['arguments']})"

    def replace_intrinsic(declared: re.Match[str]) -> str:
        result, name, types = declared[1], declared[2], types_in(declared[3])
        return definition(result, f"nvvm.{name}", types, body_of_intrinsic(name, types))

    ir = ASSEMBLY.sub(replace_assembly, ir)
    ir = re.sub(
        r"^declare .*?(\w+) @llvm\.nvvm\.([\w.]+)\((.*)\).*", replace_intrinsic, ir, flags=re.M
    )
    ir = re.sub(r"^declare .*@__nvvm_reflect.*", "", ir, flags=re.M).replace(
        "@llvm.nvvm.", "@nvvm."
    )
    definitions.append(definition("i32", "__nvvm_reflect", ["ptr"], "%r = add i32 0, 0"))
    kernel = re.search(r"define ptx_kernel void @\w+(\((.*)\))", ir)
    assert kernel
    types = types_in(kernel[2])
    loads = "".join(
        f"%e{i} = getelementptr ptr, ptr %a0, i32 {i}\n%p{i} = load ptr, ptr %e{i}\n"
        f"%v{i} = load {kind}, ptr %p{i}\n"
        for i, kind in enumerate(types)
    )
    call = f"call void @kernel({', '.join(f'{kind} %v{i}' for i, kind in enumerate(types))})"
    definitions.append(
        definition("void", "stand_in_call", ["ptr"], loads + call).replace("internal ", "")
    )
    definitions.append(BFLOAT16_ROUNDING)
    declarations = ["i32 @stand_in_register(i32)", "i32 @stand_in_shuffle(i32, i32, i32)"]
    declarations += ["void @stand_in_barrier()"]
    declarations += [f"float @{name}(...)" for name in (*FUNCTIONS.values(), "fminf", "fmaxf")]
    whole = ir.replace(kernel[0], f"define internal void @kernel{kernel[1]}") + "".join(definitions)
    return whole + "".join(f"declare {one}\n" for one in declarations)
