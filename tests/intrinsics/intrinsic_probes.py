"""A probe for each CUDA intrinsic with a value: those that we supply, and those left to HIP."""

from itertools import product

from intrinsics.probe import Probe

MODES = ("rn", "rz", "rd", "ru")
# A letter for each C++ type, and the kind of input that it gets.
TYPES = {
    "i": ("int", "w"),
    "u": ("unsigned", "w"),
    "n": ("unsigned", "n"),
    "s": ("short", "w"),
    "t": ("unsigned short", "w"),
    "c": ("unsigned char", "w"),
    "l": ("long long", "W"),
    "L": ("unsigned long long", "W"),
    "z": ("size_t", "W"),
    "y": ("long", "W"),
    "f": ("float", "f"),
    "d": ("double", "d"),
    "U": ("float", "u"),
    "h": ("__half", "h"),
    "H": ("__half2", "h"),
    "b": ("__nv_bfloat16", "b"),
    "B": ("__nv_bfloat162", "b"),
}
INTEGERS = {"short": "s", "ushort": "t", "int": "i", "uint": "u", "ll": "l", "ull": "L"}
COMPARISONS = ("eq", "ne", "lt", "le", "gt", "ge", "equ", "neu", "ltu", "leu", "gtu", "geu")


def statements(name, signature, result, body):
    """In `body`, {0}, {1}... are the arguments."""
    arguments = [f"as<{TYPES[letter][0]}>({place})" for letter, place in zip(signature, "abcd", strict=False)]
    return Probe(name, "".join(TYPES[letter][1] for letter in signature), result, body.format(*arguments))


def calls(names, signature, result="i", form="{call}"):
    places = ", ".join(f"{{{n}}}" for n in range(len(signature)))
    for name in names.split():
        value = form.replace("{call}", f"{name}({places})")
        yield statements(f"{name}({signature})", signature, result, f"return bits({value});")


def each(pattern, *choices):
    return " ".join(pattern.format(*choice) for choice in product(*(words.split() for words in choices)))


def integers():
    yield from calls("__popc __clz __ffs __brev __nv_bswap32", "u", form="{call} - 3")
    yield from calls("__popcll __clzll __ffsll __brevll __nv_bswap64", "L", form="{call} - 3")
    yield from calls("__ffsll", "z")
    yield from calls("__nv_bswap16", "t")
    yield from calls("__mul24 __mulhi __hadd __rhadd", "ii")
    yield from calls("__umul24 __umulhi __uhadd __urhadd umin umax", "uu")
    yield from calls("__mul64hi llmin llmax", "ll")
    yield from calls("__umul64hi ullmin ullmax", "LL")
    yield from calls("__sad __dp4a __dp2a_lo __dp2a_hi", "iii")
    yield from calls("__usad __byte_perm __dp4a __dp2a_lo __dp2a_hi", "uuu")
    yield from calls(each("__funnelshift_{}", "l lc r rc"), "uun")
    yield statements("__fns", "uii", "i", "return bits(__fns({0}, {1} & 31, {2} % 9));")
    yield statements("__dp4a(char4)", "iii", "i", "return bits(__dp4a(as<char4>(a), as<char4>(b), {2}));")
    yield statements(
        "__dp2a(ushort2)", "uuu", "i", "return bits(__dp2a_hi(as<ushort2>(a), as<uchar4>(b), {2}));"
    )
    for signature in ["ii", "uu", "iu", "ui", "ll", "lL", "Ll", "zz", "yz", "zy", "cc", "ci", "su"]:
        yield from calls("min max", signature, form="{call} / 2 - 300")
    for signature in ["ff", "dd", "fd", "df"]:
        yield from calls("min max", signature, "f0" if signature == "ff" else "d0")


def simd():
    yield from calls(each("__v{}{}", "abs absss neg negss", "2 4"), "u")
    binary = "add addss addus sub subss subus avgs avgu haddu absdiffs absdiffu maxs maxu mins minu sads sadu"
    tests = each("{}{}", "cmp set", "eq ne ges geu gts gtu les leu lts ltu")
    yield from calls(each("__v{}{}", f"{binary} {tests}", "2 4"), "uu")
    yield from calls(each("__vi{}_{}_relu", "min max", "s32 s16x2"), "uu")
    forms = "s32 u32 s16x2 u16x2 s32_relu s16x2_relu"
    yield from calls(each("__vi{}_{}", "min3 max3 addmin addmax", forms), "uuu")
    for name in each("__vib{}_{}", "min max", "s32 u32 s16x2 u16x2").split():
        flags = "&p, &q" if name.endswith("x2") else "&p"
        body = f"bool p, q = false; u64 r = {name}({{0}}, {{1}}, {flags}); return r * 4 + p * 2 + q;"
        yield statements(name, "uu", "i", body)


def rounded():
    modes = " ".join(MODES)
    for letter, fused in (("f", "__fmaf __fmaf_ieee"), ("d", "__fma")):
        yield from calls(each("__" + letter + "{}_{}", "add sub mul div", modes), letter * 2, letter)
        yield from calls(each("__" + letter + "{}_{}", "rcp sqrt", modes), letter, letter)
        yield from calls(each("{}_{}", fused, modes), letter * 3, letter)
        for name in each("{}_{}", fused.split()[0], modes).split():
            body = f"return bits({name}({{0}}, {{1}}, -__{letter}mul_rn({{0}}, {{1}})));"
            yield statements(f"{name}(cancelling)", letter * 2, letter, body)
    yield from calls("__frsqrt_rn __saturatef", "f", "f")
    yield from calls(each("__float2{}_{}", "int uint ll ull", modes), "f")
    yield from calls(each("__double2{}_{}", "ll ull", modes), "d")
    # For a NaN, CUDA gives the top bit and HIP zero.
    yield from calls(each("__double2{}_{}", "int uint", modes), "d", form="{0} == {0} ? {call} : 0")
    yield from calls(each("__double2float_{}", modes), "d", "f")
    for name in ("int", "uint", "ll", "ull"):
        yield from calls(each(f"__{name}2float_{{}}", modes), INTEGERS[name], "f")
    for name in ("ll", "ull"):
        yield from calls(each(f"__{name}2double_{{}}", modes), INTEGERS[name], "d")
    yield from calls("__double2hiint __double2loint", "d")
    yield from calls("__hiloint2double", "ii")
    yield from calls("rsqrt rcbrt sinpi cospi exp10 erfcx normcdf", "U", "f~")
    yield from calls("__tanhf", "U", "f~~")


def small_floats(word, one, two):
    modes = " ".join(MODES)
    yield from calls(each(f"__float2{word}_{{}}", modes) + f" __float2{word} __float2{word}2_rn", "f", one)
    yield from calls(f"__double2{word}", "d", one)
    yield from calls(f"__floats2{word}2_rn", "ff", one)
    yield from calls(f"make_{word}2", one * 2, one)
    yield from calls(f"__{word}2float", one, "f")
    yield from calls(f"__{word}2char_rz __{word}2uchar_rz __hisinf __hisnan", one)
    for name, letter in INTEGERS.items():
        yield from calls(each(f"__{word}2{name}_{{}}", modes), one)
        yield from calls(each(f"__{name}2{word}_{{}}", modes), letter, one)
    for letter, pair in ((one, ""), (two, "2")):
        yield from calls(each("__h{}" + pair + "{}", "add sub mul", "_rn _sat"), letter * 2, one)
        yield from calls(each("__h{}" + pair, "add sub mul"), letter * 2, one)
        yield from calls(each("__h{}" + pair, "min max"), letter * 2, one + "0" * (not pair))
        yield from calls(each("__h{}" + pair + "_nan", "min max"), letter * 2, one)
        yield from calls(f"__hfma{pair} __hfma{pair}_sat __hfma{pair}_relu", letter * 3, one)
        yield from calls(
            f"__habs{pair} __hneg{pair} " + each(f"h{pair}{{}}", "ceil floor rint trunc"), letter, one
        )
        yield from calls(each("__h{}" + pair, " ".join(COMPARISONS)), letter * 2)
    yield from calls(each("__hb{0}2 __h{0}2_mask", " ".join(COMPARISONS)), two * 2)
    yield from calls("__hisnan2", two)
    yield from calls("__hcmadd", two * 3, one)
    for name in ("htanh", "htanh_approx"):
        yield statements(
            f"{name}({one})", "U", "f~~", f"return bits(__{word}2float({name}(__float2{word}({{0}}))));"
        )


def eight_bit_floats():
    """Which NaN comes out is open."""
    encoding = "(__nv_fp8_interpretation_t)(d & 1)"
    how = f"(__nv_saturation_t)(c & 1), {encoding}"
    for name, letter in (("float", "f"), ("double", "d"), ("halfraw", "h"), ("bfloat16raw", "b")):
        body = f"u64 r = __nv_cvt_{name}_to_fp8({{0}}, {how}); return isnan((float){{0}}) ? 0 : r;"
        yield statements(f"{name}_to_fp8", letter, "i", body)
    body = f"return __nv_cvt_float2_to_fp8x2(make_float2({{0}}, {{1}}), {how});"
    yield statements("float2_to_fp8x2", "UU", "i", body)
    body = f"return bits(__nv_cvt_fp8x2_to_halfraw2({{0}}, {encoding}));"
    yield statements("fp8x2_to_halfraw2", "t", "h", body)


def atomic_builtins():
    how = "__NV_ATOMIC_ACQ_REL, __NV_THREAD_SCOPE_DEVICE"
    for name, letter in product(
        [*each("fetch_{}", "add sub and or xor min max").split(), "exchange_n"], "iL"
    ):
        body = f"{pointer(letter)}; "
        body += "__nv_atomic_store_n(p, {0}, __NV_ATOMIC_RELEASE, __NV_THREAD_SCOPE_BLOCK); "
        body += f"u64 r = __nv_atomic_{name}(p, {{1}}, {how}); __nv_atomic_thread_fence({how}); "
        body += "return mix(r, __nv_atomic_load_n(p, __NV_ATOMIC_ACQUIRE, __NV_THREAD_SCOPE_SYSTEM));"
        yield statements(f"__nv_atomic_{name}({letter})", letter * 2, "i", body)
    how = "false, __NV_ATOMIC_ACQ_REL, __NV_ATOMIC_ACQUIRE, __NV_THREAD_SCOPE_DEVICE"
    body = f"*memory = a & 1; b &= 1; bool r = __nv_atomic_compare_exchange_n(memory, &b, c, {how}); "
    yield statements("__nv_atomic_compare_exchange_n", "LLL", "i", body + "return mix(2 * b + r, *memory);")


def pointer(letter):
    return f"auto* p = ({TYPES[letter][0]}*)memory"


def atomics():
    """The result mixes what the call returned with what it left in memory."""
    scoped = [
        (each("atomic{}_block", "Add Sub Exch Min Max And Or Xor"), "iu"),
        (each("atomic{}_block", "Min Max"), "lL"),
    ]
    others = [(each("atomic{}_{}", "Inc Dec", "block system"), "n"), (each("atomic{}", "And Or Xor"), "l")]
    for names, letters in scoped + others:
        for name, letter in product(names.split(), letters):
            body = f"{pointer(letter)}; *p = {{0}}; u64 r = {name}(p, {{1}}); return mix(r, *p);"
            yield statements(f"{name}({letter})", letter * 2, "i", body)
    for name, letter in (("atomicCAS", "t"), ("atomicCAS_block", "u")):
        call = f"{name}(p, ({{0}} & 1) ? {{0}} : {{1}}, {{2}})"
        body = f"*memory = a << 16 | a; {pointer(letter)}; u64 r = {call}; return mix(r, *memory);"
        yield statements(name, letter * 3, "i", body)
    for letter, place in product("hHbB", "01"):
        start = f"*memory = a << 32 | a; {pointer(letter)} + {place};"
        body = start + " u64 old = bits(atomicAdd(p, {1})); return bits(*p) | (old & 0xffff) << 32;"
        yield statements(f"atomicAdd({letter}{place})", letter * 2, letter.lower(), body)
    body = "auto* p = (float2*)memory; *p = make_float2({0}, {1}); "
    body += "atomicAdd(p, make_float2({2}, {3})); return *memory;"
    yield statements("atomicAdd(float2)", "UUUU", "F", body)
    hints = zip(["wb", "cg", "cs", "wt", "wb"], ["ca", "cg", "cs", "cv", "lu"], strict=True)
    for store, load in hints:
        body = (
            f"__st{store}((ulonglong2*)memory, make_ulonglong2(a, b)); __st{store}((short*)memory + 1, c); "
            f'asm volatile("" ::: "memory"); uint4 v = __ld{load}((uint4*)memory); '
            f"return mix(mix(v.x, v.w), __ld{load}((signed char*)memory + 5));"
        )
        yield Probe(f"__st{store} __ld{load}", "WWw", "i", body)


PROBES = [
    *integers(),
    *simd(),
    *rounded(),
    *small_floats("half", "h", "H"),
    *small_floats("bfloat16", "b", "B"),
    *atomics(),
    *atomic_builtins(),
    *eight_bit_floats(),
]
