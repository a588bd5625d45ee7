//! `Uint8Array` to and from base64 and hexadecimal text.

use base64_simd::{STANDARD, STANDARD_NO_PAD, URL_SAFE, URL_SAFE_NO_PAD};
use gearbox_vm::{Args, ElementKind, JsResult, MAX_STRING_LENGTH, Object, Proto, TypedArray, Units, Value, Vm};

use super::typed_array::{allocate, require_valid};
use crate::collections::options::Options;

pub fn install(vm: &mut Vm) {
    let prototype = vm.proto(Proto::Uint8Array);
    let constructor = prototype.peek(vm.names.constructor).and_then(Value::as_object).expect("the class is defined");
    vm.define(constructor).method("fromBase64", 1, |vm, args| from(vm, args, Format::base64)).method(
        "fromHex",
        1,
        |vm, args| from(vm, args, |_, _| Ok(Format::Hex)),
    );
    vm.define(prototype)
        .method("setFromBase64", 1, |vm, args| set_from(vm, args, Format::base64))
        .method("setFromHex", 1, |vm, args| set_from(vm, args, |_, _| Ok(Format::Hex)))
        .method("toBase64", 0, to_base64)
        .method("toHex", 0, to_hex);
}

fn this_bytes(vm: &mut Vm, args: Args) -> JsResult<TypedArray> {
    let array = args.this().as_object().and_then(Object::as_typed_array);
    let array = array.filter(|array| array.kind() == ElementKind::Uint8Array);
    array.ok_or_else(|| vm.type_error(format!("{} is not a Uint8Array", vm.describe(args.this()))))
}

fn is_url_alphabet(vm: &mut Vm, options: Options) -> JsResult<bool> {
    options.choice(vm, "alphabet", &[("base64", false), ("base64url", true)])
}

fn to_base64(vm: &mut Vm, args: Args) -> JsResult {
    this_bytes(vm, args)?;
    let options = Options::new(vm, args.get(0))?;
    let encodings =
        if is_url_alphabet(vm, options)? { [URL_SAFE, URL_SAFE_NO_PAD] } else { [STANDARD, STANDARD_NO_PAD] };
    let encoding = &encodings[usize::from(options.get(vm, "omitPadding")?.is_truthy())];
    encode(vm, args, |count| encoding.encoded_length(count), |bytes| encoding.encode_type(bytes))
}

fn to_hex(vm: &mut Vm, args: Args) -> JsResult {
    encode(vm, args, |count| 2 * count, |bytes| hex_simd::encode_type(bytes, hex_simd::AsciiCase::Lower))
}

fn encode(vm: &mut Vm, args: Args, length: impl Fn(usize) -> usize, digits: impl Fn(&[u8]) -> Vec<u8>) -> JsResult {
    this_bytes(vm, args)?;
    let bytes = require_valid(vm, args.this())?.bytes();
    if length(bytes.len()) > MAX_STRING_LENGTH {
        return Err(vm.string_too_long());
    }
    Ok(vm.string_from_units(Units::Latin1(&digits(bytes))).into())
}

/// What to do with a last group of fewer than four base64 digits.
#[derive(Clone, Copy, PartialEq)]
enum LastChunk {
    Loose,
    Strict,
    StopBefore,
}

#[derive(Clone, Copy)]
enum Format {
    Hex,
    Base64 { is_url: bool, last_chunk: LastChunk },
}

/// The bytes up to the end, the limit or a mistake, and the number of characters that they came from.
#[derive(Default)]
struct Decoded {
    bytes: Vec<u8>,
    read: usize,
}

type Mistake = &'static str;

impl Format {
    fn base64(vm: &mut Vm, options: Value) -> JsResult<Format> {
        use LastChunk::*;
        let options = Options::new(vm, options)?;
        let is_url = is_url_alphabet(vm, options)?;
        let choices = [("loose", Loose), ("strict", Strict), ("stop-before-partial", StopBefore)];
        Ok(Format::Base64 { is_url, last_chunk: options.choice(vm, "lastChunkHandling", &choices)? })
    }

    fn decode(self, text: Units, limit: usize) -> (Decoded, Result<(), Mistake>) {
        let text: std::borrow::Cow<[u8]> = match text {
            Units::Latin1(bytes) => bytes.into(),
            Units::Wide(units) => units.iter().map(|&unit| u8::try_from(unit).unwrap_or(u8::MAX)).collect(),
        };
        let mut decoded = Decoded::default();
        let outcome = match self {
            Format::Hex => decoded.hex(&text, limit),
            Format::Base64 { is_url, last_chunk } => decoded.base64(&text, limit, is_url, last_chunk),
        };
        (decoded, outcome)
    }
}

impl Decoded {
    /// Decodes whole groups of digits, if all are valid. Says whether they were.
    fn append<E>(&mut self, digits: &[u8], decode: impl Fn(&[u8], &mut Vec<u8>) -> Result<(), E>) -> bool {
        let is_valid = decode(digits, &mut self.bytes).is_ok();
        self.read += if is_valid { digits.len() } else { 0 };
        is_valid
    }

    fn hex(&mut self, text: &[u8], limit: usize) -> Result<(), Mistake> {
        if !text.len().is_multiple_of(2) {
            return Err("The hexadecimal text has an odd length");
        }
        let digits = &text[..limit.min(text.len() / 2) * 2];
        let decode = |digits: &[u8], bytes: &mut Vec<u8>| hex_simd::decode_append(digits, bytes);
        if self.append(digits, decode) {
            return Ok(());
        }
        let valid = digits.iter().take_while(|digit| digit.is_ascii_hexdigit()).count();
        self.append(&digits[..valid / 2 * 2], decode);
        Err("The text has a character that is no hex digit")
    }

    fn base64(&mut self, text: &[u8], limit: usize, is_url: bool, last_chunk: LastChunk) -> Result<(), Mistake> {
        let (encoding, signs) = if is_url { (&URL_SAFE_NO_PAD, b"-_") } else { (&STANDARD_NO_PAD, b"+/") };
        let decode = |digits: &[u8], bytes: &mut Vec<u8>| encoding.decode_append(digits, bytes);
        // Most text has nothing but digits until its last group.
        self.append(&text[..(text.len().saturating_sub(1) / 4).min(limit / 3) * 4], decode);
        while self.bytes.len() < limit {
            let room = limit - self.bytes.len();
            // A line of digits is decoded at once. The loop below takes a group with white space or padding.
            let rest = &text[self.read..];
            let is_digit = |byte: &u8| byte.is_ascii_alphanumeric() || signs.contains(byte);
            let groups = (rest.iter().take_while(|byte| is_digit(byte)).count() / 4).min(room / 3);
            if groups > 0 {
                self.append(&rest[..groups * 4], decode);
                continue;
            }
            let mut characters = (1..).zip(rest).filter(|(_, byte)| !byte.is_ascii_whitespace()).peekable();
            let (mut group, mut count, mut consumed) = ([b'A'; 4], 0, 0);
            while let Some((end, &digit)) = characters.next_if(|(_, byte)| count < 4 && is_digit(byte)) {
                if count > room {
                    return Ok(());
                }
                (group[count], count, consumed) = (digit, count + 1, end);
            }
            if count < 4 {
                let tail: Vec<u8> = characters.take(3).map(|(_, &byte)| byte).collect();
                if !accepts_last_group(count, &tail, last_chunk)? {
                    return Ok(());
                }
                consumed = rest.len();
            }
            let mut bytes = [0; 3];
            encoding.decode(&group, base64_simd::Out::from_slice(&mut bytes)).expect("these are digits");
            let (kept, spare) = bytes.split_at(count.saturating_sub(1));
            if last_chunk == LastChunk::Strict && spare.iter().any(|&byte| byte != 0) {
                return Err("The base64 text ends with bits that are not zero");
            }
            self.bytes.extend_from_slice(kept);
            self.read += consumed;
            if count < 4 {
                break;
            }
        }
        Ok(())
    }
}

/// Whether a group of fewer than four digits, followed by `tail`, is decoded or left for later.
fn accepts_last_group(digits: usize, tail: &[u8], last_chunk: LastChunk) -> Result<bool, Mistake> {
    match (digits, tail, last_chunk) {
        (0, b"", _) | (2, b"==", _) | (3, b"=", _) | (2 | 3, b"", LastChunk::Loose) => Ok(true),
        (_, b"", LastChunk::StopBefore) | (2, b"=", LastChunk::StopBefore) => Ok(false),
        (_, b"", _) => Err("The base64 text ends in the middle of a group"),
        (_, [b'=', ..], _) => Err("The base64 text has wrong padding"),
        _ => Err("The text has a character that is no base64 digit"),
    }
}

type ReadFormat = fn(&mut Vm, Value) -> JsResult<Format>;

fn decoding_arguments<'a>(vm: &mut Vm, args: Args, format: ReadFormat) -> JsResult<(Units<'a>, Format)> {
    let text = args.get(0).as_string();
    let text = text.ok_or_else(|| vm.type_error(format!("{} is not a string", vm.describe(args.get(0)))))?;
    Ok((text.units(vm), format(vm, args.get(1))?))
}

fn from(vm: &mut Vm, args: Args, format: ReadFormat) -> JsResult {
    let (text, format) = decoding_arguments(vm, args, format)?;
    let (decoded, outcome) = format.decode(text, usize::MAX);
    outcome.map_err(|mistake| vm.syntax_error(mistake))?;
    let array = allocate(vm, ElementKind::Uint8Array, decoded.bytes.len())?;
    array.bytes().copy_from_slice(&decoded.bytes);
    Ok(array.into())
}

fn set_from(vm: &mut Vm, args: Args, format: ReadFormat) -> JsResult {
    let array = this_bytes(vm, args)?;
    let (text, format) = decoding_arguments(vm, args, format)?;
    let (Decoded { bytes, read }, outcome) = format.decode(text, require_valid(vm, args.this())?.len());
    array.bytes()[..bytes.len()].copy_from_slice(&bytes);
    outcome.map_err(|mistake| vm.syntax_error(mistake))?;
    let result = vm.new_object();
    result.create_data_property(vm, "read", read)?;
    result.create_data_property(vm, "written", bytes.len()).map(|()| result.into())
}
