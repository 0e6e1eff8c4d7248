// The world on the screen: two levels of the pyramid blended, or organisms or bodies on their ground.

// Where a layer lies in the world and in its texture.
struct LayerUniform {
    // In positions.
    corner: vec2<f32>,
    // In texels. Zero for a missing layer.
    size: vec2<f32>,
    texel: vec2<f32>,
    per_position: f32,
    // 1 interpolates linearly between texels, and more gives sharper edges.
    sharpness: f32,
}

struct Uniforms {
    // The position at the corner of the screen.
    origin: vec2<f32>,
    per_pixel: f32,
    // The opacity of the third layer, as a coarser level and as sprites.
    coarse: f32,
    organisms: f32,
    sprite_level: f32,
    // The engine's `BodySprites::STYLE`.
    body_span: f32,
    glow_width: f32,
    glow: f32,
    steepness: f32,
    brightest: f32,
    padding: f32,
    overview: LayerUniform,
    fine: LayerUniform,
    third: LayerUniform,
}

@group(0) @binding(0) var<uniform> uniforms: Uniforms;
@group(0) @binding(1) var linear: sampler;
@group(0) @binding(2) var overview: texture_2d<f32>;
@group(0) @binding(3) var fine: texture_2d<f32>;
@group(0) @binding(4) var third: texture_2d<f32>;
@group(0) @binding(5) var sprites: texture_2d_array<f32>;
@group(0) @binding(6) var body_sprites: texture_2d_array<f32>;

const GROUND_SHARPNESS = 2.5;
const ACCENT = vec3(1.0, 0.98, 0.92);
// The size of a starving cell, relative to a full one.
const MIN_CELL_SCALE = 0.6;

struct VertexOutput {
    @builtin(position) pixel: vec4<f32>,
    // Passed as varyings, because lavapipe recompiles a shader at each draw if it branches on a
    // uniform.
    @location(0) @interpolate(flat) coarse: f32,
    @location(1) @interpolate(flat) organisms: f32,
}

@vertex
fn full_screen_triangle(@builtin(vertex_index) corner: u32) -> VertexOutput {
    let position = vec4(f32(corner & 1u) * 4.0 - 1.0, f32(corner & 2u) * 2.0 - 1.0, 0.0, 1.0);
    return VertexOutput(position, uniforms.coarse, uniforms.organisms);
}

fn in_texels(placement: LayerUniform, position: vec2<f32>) -> vec2<f32> {
    return (position - placement.corner) * placement.per_position;
}

fn filtered(layer: texture_2d<f32>, placement: LayerUniform, at: vec2<f32>, sharpness: f32) -> vec3<f32> {
    let edge = round(at);
    let sharpened = edge + clamp((at - edge) * sharpness, vec2(-0.5), vec2(0.5));
    return textureSampleLevel(layer, linear, clamp(sharpened, vec2(0.5), placement.size - 0.5) * placement.texel, 0.0).rgb;
}

// The byte in the third layer's alpha.
fn pose_at(texel: vec2<i32>) -> u32 {
    return u32(textureLoad(third, texel, 0).a * 255.0 + 0.5);
}

// An offset from a cell, as if the cell faced along x.
fn turned(offset: vec2<f32>, pose: u32) -> vec2<f32> {
    let angle = f32(pose % 8u) * radians(45.0);
    let ahead = vec2(cos(angle), sin(angle));
    return vec2(dot(offset, ahead), dot(offset, vec2(-ahead.y, ahead.x)));
}

fn organism(at: vec2<f32>) -> vec3<f32> {
    let ground = filtered(third, uniforms.third, at, GROUND_SHARPNESS);
    let cell = textureLoad(fine, vec2<i32>(at), 0);
    if cell.a == 0.0 {
        return ground;
    }
    let pose = pose_at(vec2<i32>(at));
    let offset = (fract(at) - 0.5) / mix(MIN_CELL_SCALE, 1.0, sqrt(cell.a));
    // The channels are the body's coverage, its lighting, and the accent's coverage.
    let sprite = textureSampleLevel(sprites, linear, turned(offset, pose) + 0.5, pose / 8u, uniforms.sprite_level).rgb;
    let body = cell.rgb * (sprite.g * 1.5) + max(sprite.g - 0.7, 0.0) * 0.6;
    // A glow in the cell's colour keeps the map from darkening as the zoom grows.
    let glow = mix(ground, cell.rgb, 0.16 * saturate(2.4 - 8.0 * dot(offset, offset)));
    return mix(mix(glow, body, sprite.r), ACCENT, sprite.b);
}

// Blends the shapes of the nine cells around a point, as the engine's `pictures/bodies.rs` does.
fn bodies(at: vec2<f32>) -> vec3<f32> {
    var sum = vec4(0.0, 0.0, 0.0, 1e-6);
    var opacity = 0.0;
    for (var nth = 0; nth < 9; nth++) {
        let corner = floor(at) + vec2(f32(nth % 3 - 1), f32(nth / 3 - 1));
        let texel = vec2<i32>(clamp(corner, vec2(0.0), uniforms.fine.size - 1.0));
        let pose = pose_at(texel);
        if pose == 0u || is_outside_fine(corner) {
            continue;
        }
        let place = turned(at - corner - 0.5, pose) / uniforms.body_span + 0.5;
        let sprite = textureSampleLevel(body_sprites, linear, place, pose / 8u % 16u * 2u + pose % 2u, 0.0).rgb;
        let beyond = 2.0 * sprite.r - 1.0;
        let cover = saturate(0.5 - beyond * uniforms.glow_width / uniforms.per_pixel);
        let nearness = saturate(1.0 - beyond);
        let glow = uniforms.glow * nearness * nearness;
        let colour = textureLoad(fine, texel, 0).rgb * sprite.g * uniforms.brightest;
        sum += (cover * exp2(uniforms.steepness * sprite.b) + glow) * vec4(colour, 1.0);
        opacity = max(opacity, max(cover, glow));
    }
    return mix(filtered(third, uniforms.third, at, 1.0), saturate(sum.rgb / sum.a), opacity);
}

fn position_of(input: VertexOutput) -> vec2<f32> {
    return uniforms.origin + input.pixel.xy * uniforms.per_pixel;
}

fn is_outside_fine(at: vec2<f32>) -> bool {
    return any(at < vec2(0.0)) || any(at >= uniforms.fine.size);
}

fn from_overview(position: vec2<f32>) -> vec4<f32> {
    return vec4(filtered(overview, uniforms.overview, in_texels(uniforms.overview, position), uniforms.overview.sharpness), 1.0);
}

// A close-up, as it fades in over the squares.
fn faded_in(input: VertexOutput, at: vec2<f32>, colour: vec3<f32>) -> vec4<f32> {
    if input.organisms < 1.0 {
        return vec4(mix(filtered(fine, uniforms.fine, at, uniforms.fine.sharpness), colour, input.organisms), 1.0);
    }
    return vec4(colour, 1.0);
}

// Each style has its own entry point, because SwiftShader runs every branch, taken or not.
@fragment
fn paint_blocks(input: VertexOutput) -> @location(0) vec4<f32> {
    let position = position_of(input);
    let at = in_texels(uniforms.fine, position);
    if is_outside_fine(at) {
        return from_overview(position);
    }
    var colour = filtered(fine, uniforms.fine, at, uniforms.fine.sharpness);
    if input.coarse > 0.0 {
        colour = mix(colour, filtered(third, uniforms.third, in_texels(uniforms.third, position), 1.0), input.coarse);
    }
    return vec4(colour, 1.0);
}

@fragment
fn paint_organisms(input: VertexOutput) -> @location(0) vec4<f32> {
    let position = position_of(input);
    let at = in_texels(uniforms.fine, position);
    if is_outside_fine(at) {
        return from_overview(position);
    }
    return faded_in(input, at, organism(at));
}

@fragment
fn paint_bodies(input: VertexOutput) -> @location(0) vec4<f32> {
    let position = position_of(input);
    let at = in_texels(uniforms.fine, position);
    if is_outside_fine(at) {
        return from_overview(position);
    }
    return faded_in(input, at, bodies(at));
}
