//! The engine inside a Rust program.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use gearbox::embed::{Error, Event, Runtime, Value};
use gearbox::engine::{Setup, tier_names};

use crate::support::assert_has;

fn runtime_with(settings: &[(&str, &str)]) -> Runtime<'static> {
    let settings: Vec<_> = settings.iter().map(|&(key, value)| (key.to_owned(), value.to_owned())).collect();
    Runtime::with_setup(&Setup::new(None, &settings).unwrap()).unwrap()
}

#[test]
fn values_that_only_rust_holds_survive_collections() -> Result<(), Error> {
    let mut js = runtime_with(&[("stress.gc_every", "50"), ("heap.verify", "true")]);
    let kept = Rc::new(RefCell::new(Vec::new()));
    let shared = kept.clone();
    js.define_function("keep", move |_, args| {
        shared.borrow_mut().push(args[0].clone());
        Ok(Value::Undefined)
    })?;
    let events = js.events();
    js.evaluate("for (let i = 0; i < 500; i++) keep({ text: 'item ' + i, waste: [[], {}] })")?;
    assert!(events.try_iter().filter(|(_, event)| matches!(event, Event::Collection { .. })).count() > 20);
    assert_eq!(kept.borrow().len(), 500);
    for (index, item) in kept.borrow().iter().enumerate() {
        assert_eq!(js.get(item, "text")?, format!("item {index}").into());
    }
    Ok(())
}

#[test]
fn a_dropped_function_frees_its_closure() -> Result<(), Error> {
    let (mut js, token) = (runtime_with(&[("stress.gc_every", "50")]), Rc::new(()));
    for token in std::iter::repeat_n(token.clone(), 100) {
        js.function("count", move |_, _| Ok((Rc::strong_count(&token) as u32).into()));
    }
    js.evaluate("for (let i = 0; i < 2000; i++) globalThis.last = [i]")?;
    // The stack is scanned conservatively, which may keep a few.
    assert!(Rc::strong_count(&token) < 10);
    drop(js);
    assert_eq!(Rc::strong_count(&token), 1);
    Ok(())
}

#[test]
fn a_handle_is_refused_by_every_other_runtime() -> Result<(), Error> {
    let orphan = Runtime::new()?.evaluate("({ a: 1 })")?;
    let mut js = Runtime::new()?;
    assert_has(&js.get(&orphan, "a").unwrap_err().to_string(), "TypeError: The value belongs to another runtime");
    js.define_function("smuggle", move |_, _| Ok(orphan.clone()))?;
    assert_eq!(js.evaluate("try { smuggle() } catch (error) { error.name }")?, "TypeError".into());
    Ok(())
}

#[test]
fn primitives_and_data_make_the_round_trip() -> Result<(), Error> {
    let mut js = Runtime::new()?;
    let (identity, describe) = (js.evaluate("(x) => x")?, js.evaluate("(x) => `${typeof x} ${escape(x)}`")?);
    for value in
        [Value::Undefined, Value::Null, true.into(), 0.5.into(), u32::MAX.into(), "é😀".into(), identity.clone()]
    {
        assert_eq!(js.call(&identity, std::slice::from_ref(&value))?, value);
    }
    let lone = js.evaluate("'a\\ud800'")?;
    assert_eq!(js.call(&describe, &[lone])?, "string a%uD800".into());
    assert_eq!(js.call(&describe, &[f64::from_bits(u64::MAX).into()])?, "number NaN".into());

    let data = js.encode(&BTreeMap::from([("a", [1, 2])]))?;
    let list = js.get(&data, "a")?;
    js.set(&list, 0, 7)?;
    js.call_method(&list, "push", &[3.into()])?;
    assert_eq!(js.decode::<Vec<i32>>(&list)?, [7, 2, 3]);
    assert_has(&js.decode::<String>(&list).unwrap_err().to_string(), "expected a string");
    Ok(())
}

#[test]
fn errors_and_panics_cross_in_both_directions() -> Result<(), Error> {
    let mut js = runtime_with(&[("concurrent", "false")]);
    js.define_function("relay", |js, args| js.call(&args[0], &args.values[1..]))?;
    js.define_function("root", |_, args| Ok(args[0].number()?.sqrt().into()))?;
    js.define_function("broken", |_, _| panic!("on purpose"))?;
    js.evaluate("const caught = (work) => { try { work() } catch (error) { return error } }, marker = {};")?;
    for (code, wanted) in [
        ("`${caught(() => relay(() => { throw marker })) === marker}`", "true"),
        ("caught(() => root()).message", "Expected a number, not Undefined"),
        (
            "caught(() => { for (let i = 0; ; i++) i < 1e4 ? root(i) : broken() }).message",
            "The host function broken panicked",
        ),
        ("caught(function again() { relay(again) }).name", "RangeError"),
    ] {
        assert_eq!(js.evaluate(code)?, wanted.into());
    }
    assert_has(&js.evaluate_named("a.js", "\nlet a, a;").unwrap_err().to_string(), "a.js:2:8\nlet a, a;");
    assert_eq!(js.evaluate("throw 4").unwrap_err().thrown(), Some(&4.into()));
    Ok(())
}

#[test]
fn jobs_run_when_the_outermost_call_ends() -> Result<(), Error> {
    let mut js = Runtime::new()?;
    js.define_function("inner", |js, _| js.evaluate("order"))?;
    let seen = js.evaluate("var order = 'a'; Promise.resolve().then(() => order += 'b'); inner() + inner()")?;
    assert_eq!((seen, js.evaluate("order")?), ("aa".into(), "ab".into()));

    let promise = js.evaluate("var finish; new Promise((resolve) => finish = resolve).then((x) => x + 1)")?;
    assert_eq!(js.settled(&promise)?, None);
    js.evaluate("finish(1)")?;
    assert_eq!(js.settled(&promise)?, Some(2.into()));
    assert_eq!(js.evaluate("Promise.reject(1); Promise.reject(2)").unwrap_err().thrown(), Some(&1.into()));
    assert_eq!(js.evaluate("3")?, 3.into());
    Ok(())
}

#[test]
fn events_tell_of_each_tier_that_a_hot_function_reaches() -> Result<(), Error> {
    let mut js = runtime_with(&[("concurrent", "false")]);
    let (events, square) = (js.events(), js.evaluate("(function square(x) { return x * x })")?);
    (0..50_000).try_for_each(|x| js.call(&square, &[(x % 100).into()]).map(drop))?;
    let tier_of = |(_, event)| if let Event::Compilation { tier, .. } = event { Some(tier) } else { None };
    assert_eq!(events.try_iter().filter_map(tier_of).collect::<Vec<_>>(), tier_names());
    Ok(())
}
