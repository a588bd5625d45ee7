//! `Date`.

mod calendar;
mod format;
mod parse;
mod zone;

use calendar::Part::{self, Day, Hour, Millisecond, Minute, Month, Second, Weekday, Year};
use calendar::{MS_PER_MINUTE, clip, join, split};
use gearbox_vm::{Args, Attributes, Hint, HostData, Instance, JsResult, Property, Proto, Str, Value, Vm, trace_fields};
use parse::Parsed;
use zone::LocalZone;

struct Date {
    /// NaN in an invalid date.
    time: f64,
}

trace_fields!(Date {});

impl HostData for Date {
    const NAME: &'static str = "Date";
}

/// The clock by which a method reads a date.
#[derive(Clone, Copy, PartialEq)]
enum Zone {
    Local,
    Utc,
}

impl Zone {
    fn read(self, vm: &mut Vm, time: f64) -> f64 {
        if self == Zone::Local { time + LocalZone::of(vm).offset(time) } else { time }
    }

    fn time_at(self, vm: &mut Vm, reading: f64) -> f64 {
        clip(if self == Zone::Local { LocalZone::of(vm).to_utc(reading) } else { reading })
    }
}

pub fn install(vm: &mut Vm) {
    use Zone::{Local, Utc};
    vm.define_constructor("Date", 7, construct, Proto::Date)
        .method("now", 0, |_, _| Ok(now().into()))
        .method("parse", 1, |vm, args| vm.to_string(args.get(0)).map(|text| parse(vm, text).into()))
        .method("UTC", 7, |vm, args| Ok(from_parts(vm, args, Utc)?.into()));
    let prototype = vm.proto(Proto::Date);
    vm.define(prototype)
        .method("getFullYear", 0, |vm, args| get(vm, args, Local, Year))
        .method("getMonth", 0, |vm, args| get(vm, args, Local, Month))
        .method("getDate", 0, |vm, args| get(vm, args, Local, Day))
        .method("getDay", 0, |vm, args| get(vm, args, Local, Weekday))
        .method("getHours", 0, |vm, args| get(vm, args, Local, Hour))
        .method("getMinutes", 0, |vm, args| get(vm, args, Local, Minute))
        .method("getSeconds", 0, |vm, args| get(vm, args, Local, Second))
        .method("getMilliseconds", 0, |vm, args| get(vm, args, Local, Millisecond))
        .method("getUTCFullYear", 0, |vm, args| get(vm, args, Utc, Year))
        .method("getUTCMonth", 0, |vm, args| get(vm, args, Utc, Month))
        .method("getUTCDate", 0, |vm, args| get(vm, args, Utc, Day))
        .method("getUTCDay", 0, |vm, args| get(vm, args, Utc, Weekday))
        .method("getUTCHours", 0, |vm, args| get(vm, args, Utc, Hour))
        .method("getUTCMinutes", 0, |vm, args| get(vm, args, Utc, Minute))
        .method("getUTCSeconds", 0, |vm, args| get(vm, args, Utc, Second))
        .method("getUTCMilliseconds", 0, |vm, args| get(vm, args, Utc, Millisecond))
        .method("setFullYear", 3, |vm, args| set(vm, args, Local, Year))
        .method("setMonth", 2, |vm, args| set(vm, args, Local, Month))
        .method("setDate", 1, |vm, args| set(vm, args, Local, Day))
        .method("setHours", 4, |vm, args| set(vm, args, Local, Hour))
        .method("setMinutes", 3, |vm, args| set(vm, args, Local, Minute))
        .method("setSeconds", 2, |vm, args| set(vm, args, Local, Second))
        .method("setMilliseconds", 1, |vm, args| set(vm, args, Local, Millisecond))
        .method("setUTCFullYear", 3, |vm, args| set(vm, args, Utc, Year))
        .method("setUTCMonth", 2, |vm, args| set(vm, args, Utc, Month))
        .method("setUTCDate", 1, |vm, args| set(vm, args, Utc, Day))
        .method("setUTCHours", 4, |vm, args| set(vm, args, Utc, Hour))
        .method("setUTCMinutes", 3, |vm, args| set(vm, args, Utc, Minute))
        .method("setUTCSeconds", 2, |vm, args| set(vm, args, Utc, Second))
        .method("setUTCMilliseconds", 1, |vm, args| set(vm, args, Utc, Millisecond))
        .method("getYear", 0, get_year)
        .method("setYear", 1, set_year)
        .method("getTime", 0, get_time)
        .method("setTime", 1, set_time)
        .method("valueOf", 0, get_time)
        .method("getTimezoneOffset", 0, get_timezone_offset)
        .method("toString", 0, |vm, args| to_text(vm, args, format::date_and_clock))
        .method("toDateString", 0, |vm, args| to_text(vm, args, format::date))
        .method("toTimeString", 0, |vm, args| to_text(vm, args, format::clock))
        .method("toLocaleString", 0, |vm, args| to_text(vm, args, format::locale_date_and_clock))
        .method("toLocaleDateString", 0, |vm, args| to_text(vm, args, format::locale_date))
        .method("toLocaleTimeString", 0, |vm, args| to_text(vm, args, format::locale_clock))
        .method("toUTCString", 0, |vm, args| to_text(vm, args, |_, time| format::utc(time)))
        .alias("toGMTString", "toUTCString")
        .method("toISOString", 0, to_iso_string)
        .method("toJSON", 1, to_json);
    let name = vm.string("[Symbol.toPrimitive]");
    let method = vm.new_native(name, 1, to_primitive, &[]);
    prototype.put(vm, vm.symbols.to_primitive, Property::data(method, Attributes::CONFIGURABLE));
}

fn now() -> f64 {
    jiff::Timestamp::now().as_millisecond() as f64
}

fn parse(vm: &mut Vm, text: Str) -> f64 {
    match parse::parse(text.units(vm)) {
        Some(Parsed::Utc(time)) => clip(time),
        Some(Parsed::Local(reading)) => Zone::Local.time_at(vm, reading),
        None => f64::NAN,
    }
}

/// Takes the years 0 to 99 to be in the twentieth century.
fn full_year(year: f64) -> f64 {
    if (0.0..100.0).contains(&year.trunc()) { 1900.0 + year.trunc() } else { year }
}

fn from_parts(vm: &mut Vm, args: Args, zone: Zone) -> JsResult<f64> {
    let mut parts = [f64::NAN, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0];
    for (part, &value) in parts.iter_mut().zip(args.values()) {
        *part = vm.to_number(value)?;
    }
    parts[0] = full_year(parts[0]);
    Ok(zone.time_at(vm, join(parts)))
}

fn from_value(vm: &mut Vm, value: Value) -> JsResult<f64> {
    if let Some(date) = value.downcast::<Date>() {
        return Ok(date.time);
    }
    let primitive = vm.to_primitive(value, Hint::Default)?;
    match primitive.as_string() {
        Some(text) => Ok(parse(vm, text)),
        None => vm.to_number(primitive).map(clip),
    }
}

fn construct(vm: &mut Vm, args: Args) -> JsResult {
    if args.new_target().is_none() {
        let text = format::date_and_clock(LocalZone::of(vm), now());
        return Ok(vm.string(&text).into());
    }
    let time = match *args.values() {
        [] => now(),
        [value] => from_value(vm, value)?,
        _ => from_parts(vm, args, Zone::Local)?,
    };
    let prototype = vm.prototype_for(args.new_target(), Proto::Date)?;
    Ok(vm.new_instance(Some(prototype), Date { time }).into())
}

/// The time of `this`, unless it is an invalid date.
fn this_time(vm: &mut Vm, args: Args) -> JsResult<Option<f64>> {
    Ok(Some(vm.require::<Date>(args.this())?.time).filter(|time| !time.is_nan()))
}

fn get_time(vm: &mut Vm, args: Args) -> JsResult {
    Ok(this_time(vm, args)?.map_or(Value::NAN, Value::from))
}

fn get(vm: &mut Vm, args: Args, zone: Zone, part: Part) -> JsResult {
    Ok(this_time(vm, args)?.map_or(Value::NAN, |time| split(zone.read(vm, time))[part as usize].into()))
}

fn get_year(vm: &mut Vm, args: Args) -> JsResult {
    Ok(get(vm, args, Zone::Local, Year)?.as_int().map_or(Value::NAN, |year| (year - 1900).into()))
}

fn get_timezone_offset(vm: &mut Vm, args: Args) -> JsResult {
    Ok(this_time(vm, args)?.map_or(Value::NAN, |time| ((time - Zone::Local.read(vm, time)) / MS_PER_MINUTE).into()))
}

fn store(vm: &mut Vm, date: Instance<Date>, time: f64) -> Value {
    date.write(vm).time = time;
    time.into()
}

fn set_time(vm: &mut Vm, args: Args) -> JsResult {
    let (date, time) = (vm.require(args.this())?, vm.to_number(args.get(0))?);
    Ok(store(vm, date, clip(time)))
}

/// The parts of a date. An invalid one counts as the start of 1970.
fn parts_of(vm: &mut Vm, time: f64, zone: Zone) -> [f64; 7] {
    let [parts @ .., _] = split(if time.is_nan() { 0.0 } else { zone.read(vm, time) });
    parts.map(f64::from)
}

/// Sets `first` and, if there are arguments for them, the parts after it in the calendar date or the clock time.
fn set(vm: &mut Vm, args: Args, zone: Zone, first: Part) -> JsResult {
    let date = vm.require::<Date>(args.this())?;
    let (time, last) = (date.time, if matches!(first, Year | Month | Day) { Day } else { Millisecond });
    let mut parts = parts_of(vm, time, zone);
    for (index, part) in parts[first as usize..=last as usize].iter_mut().take(args.count().max(1)).enumerate() {
        *part = vm.to_number(args.get(index))?;
    }
    if time.is_nan() && first != Year {
        return Ok(Value::NAN);
    }
    let time = zone.time_at(vm, join(parts));
    Ok(store(vm, date, time))
}

fn set_year(vm: &mut Vm, args: Args) -> JsResult {
    let date = vm.require::<Date>(args.this())?;
    let mut parts = parts_of(vm, date.time, Zone::Local);
    parts[0] = full_year(vm.to_number(args.get(0))?);
    let time = Zone::Local.time_at(vm, join(parts));
    Ok(store(vm, date, time))
}

fn to_text(vm: &mut Vm, args: Args, format: fn(&LocalZone, f64) -> String) -> JsResult {
    let text = this_time(vm, args)?.map(|time| format(LocalZone::of(vm), time));
    Ok(vm.string(text.as_deref().unwrap_or("Invalid Date")).into())
}

fn to_iso_string(vm: &mut Vm, args: Args) -> JsResult {
    let time = this_time(vm, args)?.ok_or_else(|| vm.range_error("Invalid time value"))?;
    Ok(vm.string(&format::iso(time)).into())
}

fn to_json(vm: &mut Vm, args: Args) -> JsResult {
    let this = vm.to_object(args.this())?.into();
    let is_invalid = vm.to_primitive(this, Hint::Number)?.as_number().is_some_and(|time| !time.is_finite());
    if is_invalid { Ok(Value::NULL) } else { vm.invoke(this, "toISOString", &[]) }
}

fn to_primitive(vm: &mut Vm, args: Args) -> JsResult {
    let this = vm.require_object(args.this())?;
    let hint = args.get(0).as_string().map(|hint| gearbox_vm::IntoKey::into_key(hint, vm));
    if hint == Some(vm.names.number) {
        vm.ordinary_to_primitive(this, Hint::Number)
    } else if hint == Some(vm.names.string) || hint == Some(vm.names.default) {
        vm.ordinary_to_primitive(this, Hint::String)
    } else {
        Err(vm.type_error(format!("Invalid hint: {}", vm.describe(args.get(0)))))
    }
}
