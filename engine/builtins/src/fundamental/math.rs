//! `Math`.

use std::f64::consts;
use std::hash::{BuildHasher, RandomState};

use gearbox_vm::cache::Seen;
use gearbox_vm::number::{self, MathFn};
use gearbox_vm::{Args, Intrinsic, JsResult, Value, Vm, trace_fields};
use smallvec::SmallVec;

pub fn install(vm: &mut Vm) {
    let mut math = vm.define_namespace("Math");
    for &(function, name) in MathFn::ALL {
        math.intrinsic(name, 1, apply_math_fn, Intrinsic::Math(function));
    }
    math.intrinsic("abs", 1, |vm, args| unary(vm, args, f64::abs), Intrinsic::MathAbs)
        .method("atan2", 2, |vm, args| binary(vm, args, libm::atan2))
        .intrinsic("ceil", 1, |vm, args| to_whole(vm, args, f64::ceil), Intrinsic::MathCeil)
        .intrinsic("clz32", 1, |vm, args| Ok(vm.to_uint32(args.get(0))?.leading_zeros().into()), Intrinsic::MathClz32)
        .method("f16round", 1, |vm, args| unary(vm, args, |x| number::f16_to_f64(number::f64_to_f16(x))))
        .intrinsic("floor", 1, |vm, args| to_whole(vm, args, f64::floor), Intrinsic::MathFloor)
        .intrinsic("fround", 1, |vm, args| unary(vm, args, |x| f64::from(x as f32)), Intrinsic::MathFround)
        .method("hypot", 2, hypot)
        .intrinsic("imul", 2, imul, Intrinsic::MathImul)
        .intrinsic("max", 2, |vm, args| extreme(vm, args, 1.0), Intrinsic::MathMax)
        .intrinsic("min", 2, |vm, args| extreme(vm, args, -1.0), Intrinsic::MathMin)
        .intrinsic("pow", 2, |vm, args| binary(vm, args, number::pow), Intrinsic::MathPow)
        .method("random", 0, |vm, _| Ok(Value::double(vm.state::<Random>().next())))
        .intrinsic("round", 1, |vm, args| to_whole(vm, args, number::round), Intrinsic::MathRound)
        .method("sign", 1, |vm, args| unary(vm, args, |x| if x == 0.0 { x } else { x.signum() }))
        .intrinsic("sqrt", 1, |vm, args| unary(vm, args, f64::sqrt), Intrinsic::MathSqrt)
        .method("sumPrecise", 1, super::exact_sum::sum_precise)
        .intrinsic("trunc", 1, |vm, args| to_whole(vm, args, f64::trunc), Intrinsic::MathTrunc)
        .constant("E", consts::E)
        .constant("LN10", consts::LN_10)
        .constant("LN2", consts::LN_2)
        .constant("LOG10E", consts::LOG10_E)
        .constant("LOG2E", consts::LOG2_E)
        .constant("PI", consts::PI)
        .constant("SQRT1_2", consts::FRAC_1_SQRT_2)
        .constant("SQRT2", consts::SQRT_2)
        .tag("Math");
}

#[inline(always)]
fn unary(vm: &mut Vm, args: Args, function: impl FnOnce(f64) -> f64) -> JsResult {
    Ok(noted(args, function(vm.to_number(args.get(0))?)))
}

/// Optimized code computes a call in int32s unless it has met something else.
#[inline(always)]
fn noted(args: Args, result: f64) -> Value {
    let result = Value::from(result);
    let operands = args.values().iter().fold(Seen::empty(), |seen, &operand| seen | Seen::of(operand));
    args.note(if result.is_int() { operands } else { operands | Seen::WIDE_RESULT });
    result
}

#[inline(always)]
fn binary(vm: &mut Vm, args: Args, function: impl FnOnce(f64, f64) -> f64) -> JsResult {
    Ok(noted(args, function(vm.to_number(args.get(0))?, vm.to_number(args.get(1))?)))
}

#[inline(always)]
fn to_whole(vm: &mut Vm, args: Args, round: impl FnOnce(f64) -> f64) -> JsResult {
    if args.get(0).is_int() { Ok(args.get(0)) } else { unary(vm, args, round) }
}

fn apply_math_fn(vm: &mut Vm, args: Args) -> JsResult {
    let Some(Intrinsic::Math(function)) = args.native().intrinsic else { unreachable!("it was defined as one") };
    unary(vm, args, |x| function.function()(x))
}

fn imul(vm: &mut Vm, args: Args) -> JsResult {
    Ok(vm.to_int32(args.get(0))?.wrapping_mul(vm.to_int32(args.get(1))?).into())
}

/// The argument that lies furthest in `direction`, which is 1 or -1. NaN beats all, and 0 lies above -0.
#[inline(always)]
fn extreme(vm: &mut Vm, args: Args, direction: f64) -> JsResult {
    if let &[a, b] = args.values()
        && let Some((a, b)) = a.as_int().zip(b.as_int())
    {
        return Ok(if direction > 0.0 { a.max(b) } else { a.min(b) }.into());
    }
    let mut best = f64::NEG_INFINITY;
    for &argument in args.values() {
        let number = vm.to_number(argument)? * direction;
        if number > best || number.is_nan() || (number == best && best.is_sign_negative()) {
            best = number;
        }
    }
    Ok(noted(args, best * direction))
}

fn hypot(vm: &mut Vm, args: Args) -> JsResult {
    let sides = args.values().iter().map(|&side| vm.to_number(side).map(f64::abs));
    let sides = sides.collect::<JsResult<SmallVec<f64, 4>>>()?;
    let longest = sides.iter().copied().fold(0.0, f64::max);
    if longest.is_infinite() || sides.iter().all(|&side| side == 0.0) {
        return Ok(longest.into());
    }
    // Scaling keeps the squares in range, and Kahan's summation carries along what each addition loses.
    let (sum, _) = sides.iter().map(|side| side / longest).fold((0.0, 0.0), |(sum, excess): (f64, f64), side| {
        let term = side * side - excess;
        (sum + term, (sum + term - sum) - term)
    });
    Ok((sum.sqrt() * longest).into())
}

/// The SplitMix64 generator.
struct Random(u64);

trace_fields!(Random {});

impl Default for Random {
    fn default() -> Random {
        Random(RandomState::new().hash_one(()))
    }
}

impl Random {
    fn next(&mut self) -> f64 {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
        ((mixed ^ mixed >> 31) >> 11) as f64 / (1u64 << 53) as f64
    }
}
