//! The world at its last tick, in the run's view and in the others that the scenario declares.

use std::io::Write;

use super::data_address;
use super::plot::escape;
use crate::experiment::error::WriteError;
use crate::experiment::figures::options::PictureOptions;
use crate::experiment::figures::painter::Painter;
use crate::pictures::View;
use crate::simulation::Simulation;

const PICTURE_SIDE: u32 = 1024;
const SMALL_SIDE: u32 = 512;
/// Limited because each adds up to half a megabyte to the page.
const MAX_SMALL_PICTURES: usize = 6;

async fn write_image(
    page: &mut impl Write,
    world: &mut Simulation,
    options: PictureOptions,
    side: u32,
) -> Result<(), WriteError> {
    let view = options.view.unwrap_or(world.scenario().view());
    let options = PictureOptions { annotated: Some(true), zoom: None, width: None, ..options };
    let image = Painter::still(world.scenario(), &options, side)?.draw(world).await?;
    let address = data_address("image/png", &image.to_png()?);
    let kinds: String =
        world.legend(view).kinds.iter().map(|(_, name)| format!(", {name}")).collect();
    let description = escape(&format!("The world at the last tick, by {}{kinds}", view.name()));
    writeln!(page, "<img alt='{description}' src='{address}'>")?;
    Ok(writeln!(page, "<p>{}</p>", escape(&world.scenario().view_meaning(view)))?)
}

pub async fn write(
    page: &mut impl Write,
    world: &mut Simulation,
    options: &PictureOptions,
) -> Result<(), WriteError> {
    write_image(page, world, options.clone(), PICTURE_SIDE).await?;
    let (main, mut others) =
        (options.view.unwrap_or(world.scenario().view()), world.scenario().views());
    others.retain(|&view| view != main && matches!(view, View::Declared(_)));
    if others.is_empty() {
        return Ok(());
    }
    writeln!(page, "<h2>In other views</h2>\n<div class=pair>")?;
    for view in others.into_iter().take(MAX_SMALL_PICTURES) {
        writeln!(page, "<figure><h3>{}</h3>", view.name())?;
        let options = PictureOptions { view: Some(view), range: None, ..options.clone() };
        write_image(page, world, options, SMALL_SIDE).await?;
        writeln!(page, "</figure>")?;
    }
    Ok(writeln!(page, "</div>")?)
}
