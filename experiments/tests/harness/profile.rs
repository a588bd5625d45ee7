//! The profile in `--stats`. Each program spends nearly all its time in one place, so any clock finds most samples there.

use crate::support::Lab;
use serde_json::Value;

fn stats(options: &str, program: &str) -> Value {
    let lab = Lab::new();
    lab.write("a.js", program);
    lab.gearbox(format!("run a.js --stats s.json --set profile.hz=4000 --set concurrent=false {options}").trim(), 0);
    serde_json::from_str(&lab.read("s.json")).unwrap()
}

/// Asserts that most samples are in one of `places`, and for the tier and the function of `client`.
#[track_caller]
fn assert_mostly(stats: &Value, places: &str, client: Option<(&str, &str)>) {
    let profile = &stats["profile"];
    let samples = profile["samples"].as_array().unwrap();
    let client_of = |sample: &&Value| {
        let function = &profile["functions"][sample[3].as_u64()? as usize];
        Some((sample[2].as_str()?.to_owned(), function["name"].as_str()?.to_owned()))
    };
    let client = client.map(|(tier, function)| (tier.to_owned(), function.to_owned()));
    let is_there = |sample: &&Value| places.split(' ').any(|place| sample[1] == place);
    let matching = samples.iter().filter(|sample| is_there(sample) && client_of(sample) == client).count();
    assert!(matching * 2 > samples.len(), "{matching} in {places} for {client:?}: {}", profile["time_ns"]);
}

const STIRRING: &str = "function stir(x) { for (let i = 0; i < 300; i++) x = (x << 5) ^ (x >> 3) ^ i; return x; }
    function outer(x) { return stir(x) ^ 1; }
    for (var i = 0, x = 1; i < 20000; i++) x = outer(x);";

#[test]
fn time_goes_to_the_tier_and_the_function_that_spent_it_even_if_inlined() {
    // How much of the interpreter lies outside its loop depends on the build.
    let interpreted = stats("--tiers interpreter", STIRRING);
    assert_mostly(&interpreted, "interpreter runtime", Some(("interpreter", "stir")));
    assert!(interpreted["profile"]["time_ns"]["interpreter"].is_u64());
    for tier in gearbox::engine::tier_names() {
        assert_mostly(&stats(&format!("--tiers {tier}"), STIRRING), tier, Some((tier, "stir")));
    }
}

#[test]
fn builtins_and_chores_have_places_of_their_own() {
    let searching = "const text = 'a'.repeat(1e6); function letters() { return text.indexOf('b'); }
        for (let i = 0; i < 3000; i++) letters();";
    assert_mostly(&stats("--tiers interpreter", searching), "builtins", Some(("interpreter", "letters")));
    for tier in gearbox::engine::tier_names().into_iter().take(1) {
        let options = format!("--tiers {tier} --set {tier}.threshold=0");
        assert_mostly(&stats(&options, searching), "builtins", Some((tier, "letters")));
        let matching = "const text = 'ab'.repeat(1e5); for (let i = 0; i < 100; i++) /^(?:a|b)*c/.test(text);";
        assert_mostly(&stats("", matching), "regexp", None);
    }
    assert_mostly(&stats("", "for (let i = 0; i < 200; i++) gc();"), "collector", None);
    let parsing = "const text = 'a = b + c;'.repeat(1e4); for (let i = 0; i < 10; i++) Function(text);";
    assert_mostly(&stats("", parsing), "parser", None);
}

#[test]
fn calls_are_counted_exactly_without_tiers() {
    let stats = stats("--tiers interpreter", STIRRING);
    let mut functions = stats["profile"]["functions"].as_array().unwrap().iter();
    let outer = functions.find(|function| function["name"] == "outer").unwrap();
    assert!(outer["calls"] == 20000 && outer["line"] == 2, "{outer}");
}

#[test]
fn the_profile_can_be_turned_off() {
    assert_eq!(stats("--set profile.hz=0", "").get("profile"), None);
}
