//! Named sets of tiers and options, which model V8's pipelines over the years.

/// A value of `--pipeline`.
pub struct Pipeline {
    /// As the option takes it.
    pub name: &'static str,
    /// Lowest first.
    pub tiers: &'static [&'static str],
    /// As `--set` takes them.
    pub settings: &'static [(&'static str, &'static str)],
}

const PIPELINES: [Pipeline; 5] = [
    Pipeline { name: "v8-2010", tiers: &["baseline", "midtier"], settings: &[("baseline.threshold", "0")] },
    Pipeline { name: "v8-2017", tiers: &["optimizer"], settings: &[] },
    Pipeline { name: "v8-2021", tiers: &["baseline", "optimizer"], settings: &[] },
    Pipeline { name: "v8-2023", tiers: &["baseline", "midtier", "optimizer"], settings: &[] },
    Pipeline {
        name: "ahead-of-time",
        tiers: &["optimizer"],
        settings: &[
            ("compile_ahead", "true"),
            ("optimizer.feedback", "false"),
            // These keep the interpreter out of it: code is there at the first call, and stays.
            ("optimizer.threshold", "0"),
            ("concurrent", "false"),
            ("code.max_age", "0"),
        ],
    },
];

impl Pipeline {
    /// The error is for the user.
    pub fn named(name: &str) -> Result<&'static Pipeline, String> {
        let found = PIPELINES.iter().find(|pipeline| pipeline.name == name);
        found.ok_or_else(|| crate::text::unknown("pipeline", name, &PIPELINES.map(|pipeline| pipeline.name)))
    }

    /// Its settings, to which later ones may be added.
    pub fn settings(&self) -> impl Iterator<Item = (String, String)> {
        self.settings.iter().map(|&(key, value)| (key.to_owned(), value.to_owned()))
    }
}
