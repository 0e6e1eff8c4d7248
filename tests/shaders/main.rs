//! Translates every shader in a folder as wgpu would for Vulkan, Metal and Direct3D, and gives each
//! translation to a checker. `GIGAPLATE_SHADER_FOLDER` makes the runtime fill such a folder.

mod fxc;
mod translate;

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use naga::ShaderStage;
use rayon::prelude::*;

use self::translate::Shader;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

type Check = fn(&Shader, &Path) -> Result<()>;
const CHECKS: [(&str, Check); 4] = [("spirv", spirv), ("msl", msl), ("hlsl", hlsl), ("fxc", fxc)];

/// Runs a checker. Its failure is an error if it prints nothing, or a line that `is_error` accepts.
fn run_checker(command: &mut Command, is_error: fn(&str) -> bool) -> Result<()> {
    let output = command.output().with_context(|| format!("{command:?}"))?;
    let message = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    ensure!(
        output.status.success() || !(message.is_empty() || message.lines().any(is_error)),
        "{message}"
    );
    Ok(())
}

fn spirv(shader: &Shader, file: &Path) -> Result<()> {
    fs::write(file, shader.spirv()?)?;
    run_checker(Command::new("spirv-val").args(["--target-env", "vulkan1.1"]).arg(file), |_| true)
}

/// Metal's compiler is clang, and runs only on a Mac. So this gives plain clang a header of ours
/// with the types of Metal's library.
fn msl(shader: &Shader, file: &Path) -> Result<()> {
    // Plain clang has no address spaces to tell the two forms of this helper apart.
    fs::write(file, shader.msl()?.replace("threadgroup A *", "volatile A *"))?;
    let flags = "-xc++ -std=c++20 -fsyntax-only -ferror-limit=5 -Wno-unknown-attributes \
        -Werror=shift-count-overflow -Xclang -cl-single-precision-constant";
    let headers = format!("-I{ROOT}/tests/shaders/metal");
    run_checker(Command::new("clang").args(flags.split(' ')).arg(headers).arg(file), |_| true)
}

/// glslang lacks HLSL's cast of zero to an array, so each of those becomes a static array.
fn without_array_casts(source: &str) -> String {
    let (mut changed, mut declared) = (source.to_owned(), String::new());
    while let Some(end) = changed.find("])0") {
        let cast = changed[changed[..end].rfind('(').unwrap_or(0)..end + 3].to_owned();
        let (element, lengths) = cast[1..cast.len() - 2].split_at(cast.find('[').unwrap_or(1) - 1);
        let name = format!("zeros_{}", declared.len());
        declared += &format!("static {element} {name}{lengths};\n");
        changed = changed.replace(&cast, &name);
    }
    declared + &changed
}

fn hlsl(shader: &Shader, file: &Path) -> Result<()> {
    let (source, entry_points) = shader.hlsl()?;
    // glslang also has fewer register spaces.
    fs::write(file, without_array_casts(&source).replace("space255", "space2"))?;
    // glslang mistakes the initialiser of a static for a call from the function above it.
    let is_error = |line: &str| line.contains("ERROR") && !line.ends_with("Recursion detected:");
    entry_points.into_iter().try_for_each(|(stage, name)| {
        let stage = match stage {
            ShaderStage::Vertex => "vert",
            ShaderStage::Fragment => "frag",
            _ => "comp",
        };
        let flags = ["-D", "-V", "-Od", "--auto-map-bindings", "-S", stage, "-e", &name, "-o"];
        let mut glslang = Command::new("glslangValidator");
        run_checker(glslang.args(flags).arg(file.with_extension("out")).arg(file), is_error)
    })
}

fn fxc(shader: &Shader, _: &Path) -> Result<()> {
    fxc::check(&shader.module)
}

/// The checks that a shader fails, with their messages.
fn failed_checks(path: &Path, scratch: &Path) -> Result<Vec<(&'static str, String)>> {
    let shader = Shader::parse(&fs::read_to_string(path)?)?;
    let file = scratch.join(path.file_name().context("it has no name")?);
    let run = |(name, check): (_, Check)| {
        check(&shader, &file.with_extension(name)).err().map(|error| (name, format!("{error:#}")))
    };
    Ok(CHECKS.into_iter().filter_map(run).collect())
}

fn shaders_under(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for entry in fs::read_dir(folder).with_context(|| folder.display().to_string())? {
        match entry?.path() {
            path if path.is_dir() => found.extend(shaders_under(&path)?),
            path if path.extension().is_some_and(|end| end == "wgsl") => found.push(path),
            _ => {}
        }
    }
    Ok(found)
}

/// Every function of every file must be in some shader, or the tests have not compiled them all.
fn check_coverage(shaders: &[PathBuf]) -> Result<()> {
    let functions = |path: &PathBuf| -> Result<Vec<String>> {
        let source = fs::read_to_string(path)?;
        Ok(source.lines().filter(|line| line.starts_with("fn ")).map(str::to_owned).collect())
    };
    let seen = shaders.iter().map(functions).collect::<Result<Vec<_>>>()?;
    let seen: HashSet<_> = seen.into_iter().flatten().collect();
    for folder in ["engine/src", "kernels/src", "viewer/src"] {
        for file in shaders_under(&Path::new(ROOT).join(folder))? {
            let missed = functions(&file)?.into_iter().find(|line| !seen.contains(line));
            ensure!(missed.is_none(), "no shader has {missed:?} of {}", file.display());
        }
    }
    Ok(())
}

fn main() -> Result<()> {
    let folder = PathBuf::from(std::env::args().nth(1).context("give a folder of shaders")?);
    let scratch = folder.join("translated");
    fs::create_dir_all(&scratch)?;
    // Each of these has a fault that a real compiler refuses, and is named after the check for it.
    for path in shaders_under(&Path::new(ROOT).join("tests/shaders/refused"))? {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let caught =
            failed_checks(&path, &scratch)?.iter().any(|(check, _)| name.starts_with(check));
        ensure!(caught, "{name} is not refused");
    }
    let mut shaders = shaders_under(&folder)?;
    shaders.extend(shaders_under(&Path::new(ROOT).join("viewer/src"))?);
    let failures = shaders.par_iter().map(|path| {
        let found = failed_checks(path, &scratch).with_context(|| path.display().to_string())?;
        found
            .iter()
            .for_each(|(check, message)| println!("{}, {check}: {message}", path.display()));
        Ok(found.len())
    });
    let failures = failures.sum::<Result<usize>>()?;
    ensure!(failures == 0, "{failures} checks failed");
    check_coverage(&shaders)?;
    println!("ok      {} shaders, as SPIR-V, MSL and HLSL", shaders.len());
    Ok(())
}
