//! `BigInt`.

use gearbox_bytecode::BinaryOp;
use gearbox_vm::{Args, BigInt, Hint, JsResult, Proto, Value, Vm};
use num_traits::{FromPrimitive, Signed};

use super::number::{is_integer, radix};
use super::number_text::group_thousands;
use super::primitives::{refuse_new, this_primitive};

pub fn install(vm: &mut Vm) {
    vm.define_constructor("BigInt", 1, construct, Proto::BigInt)
        .method("asUintN", 2, |vm, args| wrap(vm, args, false))
        .method("asIntN", 2, |vm, args| wrap(vm, args, true));
    vm.define(vm.proto(Proto::BigInt))
        .method("toLocaleString", 0, to_locale_string)
        .method("toString", 0, to_string)
        .method("valueOf", 0, |vm, args| this_bigint(vm, args).map(Value::from))
        .tag("BigInt");
}

fn construct(vm: &mut Vm, args: Args) -> JsResult {
    refuse_new(vm, args)?;
    let primitive = vm.to_primitive(args.get(0), Hint::Number)?;
    let Some(number) = primitive.as_number() else { return vm.to_bigint(primitive).map(Value::from) };
    match num_bigint::BigInt::from_f64(number).filter(|_| is_integer(number)) {
        Some(whole) => Ok(vm.new_bigint(whole).into()),
        None => Err(vm.range_error(format!("Cannot convert {} to a BigInt: not an integer", vm.describe(primitive)))),
    }
}

/// Keeps the low bits of a BigInt, read as two's complement if `signed`.
fn wrap(vm: &mut Vm, args: Args, signed: bool) -> JsResult {
    let (bits, bigint) = (vm.to_index(args.get(0), "number of bits")?, vm.to_bigint(args.get(1))?);
    if bigint.value.bits() + u64::from(signed) <= bits && (signed || !bigint.value.is_negative()) {
        return Ok(bigint.into());
    }
    let wrapped = match bits {
        0 => vm.new_bigint(0),
        1..=64 if signed => vm.new_bigint((bigint.low_bits() << (64 - bits)) as i64 >> (64 - bits)),
        1..=64 => vm.new_bigint(bigint.low_bits() << (64 - bits) >> (64 - bits)),
        _ => {
            // The operator refuses a result that is too large.
            let (one, amount) = (vm.new_bigint(1), vm.new_bigint(bits));
            let modulus = vm.binary(BinaryOp::Shl, one.into(), amount.into())?;
            let modulus = vm.to_bigint(modulus)?.value.clone();
            let low = &bigint.value & (&modulus - 1u8);
            vm.new_bigint(if signed && low.bit(bits - 1) { low - modulus } else { low })
        }
    };
    Ok(wrapped.into())
}

fn this_bigint(vm: &mut Vm, args: Args) -> JsResult<BigInt> {
    this_primitive(vm, args, "BigInt", Value::as_bigint)
}

fn to_string(vm: &mut Vm, args: Args) -> JsResult {
    let (bigint, radix) = (this_bigint(vm, args)?, radix(vm, args)?);
    if let Some(small) = bigint.small().filter(|_| radix == 10) {
        return Ok(vm.string(itoa::Buffer::new().format(small)).into());
    }
    if bigint.value.bits() / u64::from(radix.ilog2()) >= gearbox_vm::MAX_STRING_LENGTH as u64 {
        return Err(vm.string_too_long());
    }
    Ok(vm.string(&bigint.value.to_str_radix(radix)).into())
}

fn to_locale_string(vm: &mut Vm, args: Args) -> JsResult {
    let digits = this_bigint(vm, args)?.value.to_string();
    Ok(vm.string(&group_thousands(&digits)).into())
}
