//! Finds the file that `require` or `import` names, in folders and in the packages of `node_modules`.

use std::path::{Path, PathBuf};

use gearbox_vm::{JsResult, Object, Value, Vm};

use super::files::{failure, read_text};

/// The file that code in `folder` means by `request`. `condition` is `require` or `import`.
pub(super) fn find(vm: &mut Vm, folder: &Path, request: &str, condition: &str) -> JsResult<Option<PathBuf>> {
    if matches!(request.split('/').next(), Some("" | "." | "..")) {
        return file_or_folder(vm, &folder.join(request));
    }
    if request.starts_with('#') {
        let Some(package) = folder.ancestors().find(|folder| folder.join(MANIFEST).is_file()) else { return Ok(None) };
        let imports = manifest_field(vm, package, "imports")?;
        let target = mapped(vm, imports, request, condition)?.filter(|target| !target.starts_with('#'));
        return target.map_or(Ok(None), |target| find(vm, package, &target, condition));
    }
    let name_end = request.match_indices('/').nth(request.starts_with('@').into());
    let (name, subpath) = request.split_at(name_end.map_or(request.len(), |(at, _)| at));
    for packages in folder.ancestors().map(|folder| folder.join("node_modules")) {
        let (package, exports) = (packages.join(name), manifest_field(vm, &packages.join(name), "exports")?);
        // Node hides the files that `exports` leaves out. Here they stay within reach.
        let file = match mapped(vm, exports, &format!(".{subpath}"), condition)? {
            Some(target) => with_extension(&package.join(target)),
            None => file_or_folder(vm, &packages.join(request))?,
        };
        if file.is_some() {
            return Ok(file);
        }
    }
    Ok(None)
}

const MANIFEST: &str = "package.json";

fn manifest_field(vm: &mut Vm, package: &Path, field: &str) -> JsResult {
    let manifest = package.join(MANIFEST);
    if !manifest.is_file() {
        return Ok(Value::UNDEFINED);
    }
    let text = read_text(&manifest).map_err(|message| failure(vm, message))?;
    let fields = parse_json(vm, &manifest, &text)?;
    vm.require_object(fields)?.get(vm, field)
}

/// `JSON.parse`, with the file's name in an error.
pub(super) fn parse_json(vm: &mut Vm, path: &Path, text: &str) -> JsResult {
    let text = vm.string(text);
    crate::text::parse_json(vm, text).map_err(|throw| {
        let error = vm.catch(throw);
        let message = error.as_object().and_then(|error| error.peek(vm.names.message)?.as_string());
        let message = message.map(|text| text.to_rust_string()).unwrap_or_default();
        vm.syntax_error(format!("{}: {message}", path.display()))
    })
}

fn keys(vm: &mut Vm, object: Object) -> JsResult<Vec<String>> {
    Ok(object.enumerable_names(vm)?.iter().map(ToString::to_string).collect())
}

/// What a package's `exports` or `imports` makes of `subpath`. Of the patterns with a `*`, the longest wins.
fn mapped(vm: &mut Vm, map: Value, subpath: &str, condition: &str) -> JsResult<Option<String>> {
    let patterns = map.as_object().map(|map| keys(vm, map)).transpose()?.unwrap_or_default();
    if !patterns.iter().any(|pattern| pattern.starts_with(['.', '#'])) {
        return if subpath == "." { target(vm, map, condition) } else { Ok(None) };
    }
    let matches = patterns.iter().filter_map(|pattern| match pattern.split_once('*') {
        Some((before, after)) => Some((before.len(), pattern, subpath.strip_prefix(before)?.strip_suffix(after)?)),
        None => (pattern == subpath).then_some((usize::MAX, pattern, "")),
    });
    let Some((_, pattern, star)) = matches.max_by_key(|&(rank, pattern, _)| (rank, pattern.len())) else {
        return Ok(None);
    };
    let choices = vm.require_object(map)?.get(vm, pattern.as_str())?;
    Ok(target(vm, choices, condition)?.map(|target| target.replace('*', star)))
}

/// The first path among nested lists and conditions that applies.
fn target(vm: &mut Vm, choices: Value, condition: &str) -> JsResult<Option<String>> {
    vm.check_stack()?;
    let Some(object) = choices.as_object() else { return Ok(choices.as_string().map(|path| path.to_rust_string())) };
    for key in keys(vm, object)? {
        if object.as_array().is_some() || key == condition || key == "default" {
            let choice = object.get(vm, key.as_str())?;
            if let Some(path) = target(vm, choice, condition)? {
                return Ok(Some(path));
            }
        }
    }
    Ok(None)
}

fn with_extension(path: &Path) -> Option<PathBuf> {
    let candidates = [path.to_owned(), path.with_added_extension("js"), path.with_added_extension("json")];
    candidates.into_iter().find(|file| file.is_file())?.canonicalize().ok()
}

/// A file, or what a folder's package.json gives as `main`, or else the folder's index.
fn file_or_folder(vm: &mut Vm, path: &Path) -> JsResult<Option<PathBuf>> {
    if let Some(file) = with_extension(path) {
        return Ok(Some(file));
    }
    let main = manifest_field(vm, path, "main")?.as_string().map(|main| path.join(main.to_rust_string()));
    let candidates = main.into_iter().flat_map(|main| [main.clone(), main.join("index")]).chain([path.join("index")]);
    Ok(candidates.filter_map(|candidate| with_extension(&candidate)).next())
}
