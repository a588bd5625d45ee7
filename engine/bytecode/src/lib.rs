//! The register bytecode that every gearbox executor runs.
