// The world on the screen: two levels of the pyramid blended, or organisms on their ground.

// A layer in its texture.
struct Sheet {
    // In positions.
    corner: vec2<f32>,
    // In texels. It is zero for a layer that is not there.
    size: vec2<f32>,
    texel: vec2<f32>,
    per_position: f32,
    // How many times faster than linearly one texel turns into the next.
    sharpness: f32,
}

struct Look {
    // The position at the corner of the screen.
    origin: vec2<f32>,
    per_pixel: f32,
    // How much shows of the third layer, as the one thing or the other.
    coarse: f32,
    organisms: f32,
    sprite_level: f32,
    padding: vec2<f32>,
    backdrop: Sheet,
    fine: Sheet,
    third: Sheet,
}

@group(0) @binding(0) var<uniform> look: Look;
@group(0) @binding(1) var linear: sampler;
@group(0) @binding(2) var backdrop: texture_2d<f32>;
@group(0) @binding(3) var fine: texture_2d<f32>;
@group(0) @binding(4) var third: texture_2d<f32>;
@group(0) @binding(5) var sprites: texture_2d_array<f32>;

const GROUND_SHARPNESS = 2.5;
const ACCENT = vec3(1.0, 0.98, 0.92);
// A starving cell's size, beside a full one's.
const LEANEST = 0.6;

struct Covered {
    @builtin(position) pixel: vec4<f32>,
    // Lavapipe compiles a shader again at each draw if it branches on a uniform, so these come this way.
    @location(0) @interpolate(flat) coarse: f32,
    @location(1) @interpolate(flat) organisms: f32,
}

@vertex
fn cover(@builtin(vertex_index) corner: u32) -> Covered {
    let place = vec4(f32(corner & 1u) * 4.0 - 1.0, f32(corner & 2u) * 2.0 - 1.0, 0.0, 1.0);
    return Covered(place, look.coarse, look.organisms);
}

fn in_texels(sheet: Sheet, place: vec2<f32>) -> vec2<f32> {
    return (place - sheet.corner) * sheet.per_position;
}

fn filtered(layer: texture_2d<f32>, sheet: Sheet, at: vec2<f32>, sharpness: f32) -> vec3<f32> {
    let edge = round(at);
    let sharpened = edge + clamp((at - edge) * sharpness, vec2(-0.5), vec2(0.5));
    return textureSampleLevel(layer, linear, clamp(sharpened, vec2(0.5), sheet.size - 0.5) * sheet.texel, 0.0).rgb;
}

fn organism(at: vec2<f32>) -> vec3<f32> {
    let ground = filtered(third, look.third, at, GROUND_SHARPNESS);
    let cell = textureLoad(fine, vec2<i32>(at), 0);
    if cell.a == 0.0 {
        return ground;
    }
    let pose = u32(textureLoad(third, vec2<i32>(at), 0).a * 255.0 + 0.5);
    let angle = f32(pose % 8u) * radians(45.0);
    let ahead = vec2(cos(angle), sin(angle));
    let offset = (fract(at) - 0.5) / mix(LEANEST, 1.0, sqrt(cell.a));
    let turned = vec2(dot(offset, ahead), dot(offset, vec2(-ahead.y, ahead.x)));
    // Body, light and accent.
    let sprite = textureSampleLevel(sprites, linear, turned + 0.5, pose / 8u, look.sprite_level).rgb;
    let body = cell.rgb * (sprite.g * 1.5) + max(sprite.g - 0.7, 0.0) * 0.6;
    // A little of its colour stays around it, so that the map does not darken on the way in.
    let glow = mix(ground, cell.rgb, 0.16 * saturate(2.4 - 8.0 * dot(offset, offset)));
    return mix(mix(glow, body, sprite.r), ACCENT, sprite.b);
}

fn place_of(here: Covered) -> vec2<f32> {
    return look.origin + here.pixel.xy * look.per_pixel;
}

fn is_outside_fine(at: vec2<f32>) -> bool {
    return any(at < vec2(0.0)) || any(at >= look.fine.size);
}

fn from_backdrop(place: vec2<f32>) -> vec4<f32> {
    return vec4(filtered(backdrop, look.backdrop, in_texels(look.backdrop, place), look.backdrop.sharpness), 1.0);
}

// There are two of these because SwiftShader runs every branch, taken or not.
@fragment
fn paint_blocks(here: Covered) -> @location(0) vec4<f32> {
    let place = place_of(here);
    let at = in_texels(look.fine, place);
    if is_outside_fine(at) {
        return from_backdrop(place);
    }
    var colour = filtered(fine, look.fine, at, look.fine.sharpness);
    if here.coarse > 0.0 {
        colour = mix(colour, filtered(third, look.third, in_texels(look.third, place), 1.0), here.coarse);
    }
    return vec4(colour, 1.0);
}

@fragment
fn paint_organisms(here: Covered) -> @location(0) vec4<f32> {
    let place = place_of(here);
    let at = in_texels(look.fine, place);
    if is_outside_fine(at) {
        return from_backdrop(place);
    }
    var colour = organism(at);
    if here.organisms < 1.0 {
        colour = mix(filtered(fine, look.fine, at, look.fine.sharpness), colour, here.organisms);
    }
    return vec4(colour, 1.0);
}
