//! The stage, the palette, and the shapes and text that everything is drawn from.

use std::f32::consts::TAU;

use macroquad::prelude::*;

/// Everything is laid out on this, and it is scaled to fit the window.
pub const STAGE: Rect = Rect { x: 0.0, y: 0.0, w: 960.0, h: 640.0 };

/// The part of the stage that a game's board keeps within.
pub const BOARD: Rect = Rect { x: 140.0, y: 72.0, w: 680.0, h: 520.0 };

pub const NIGHT: Color = Color::from_hex(0x12141f);
pub const PANEL: Color = Color::from_hex(0x1c2033);
pub const RAISED: Color = Color::from_hex(0x2e3452);
pub const MUTED: Color = Color::from_hex(0x98a1c4);
pub const INK: Color = Color::from_hex(0xf0f2fc);
pub const AMBER: Color = Color::from_hex(0xffc94a);
pub const CORAL: Color = Color::from_hex(0xff6673);
pub const MINT: Color = Color::from_hex(0x56dd9a);
pub const SKY: Color = Color::from_hex(0x4fd0f0);
pub const COBALT: Color = Color::from_hex(0x5b82ff);
pub const LILAC: Color = Color::from_hex(0xbb86fc);
pub const TANGERINE: Color = Color::from_hex(0xff9a4d);

/// The size that the built-in font was drawn for. It is crisp at multiples of this.
const FONT_PIXELS: f32 = 16.0;

/// The width of each letter, as a share of the font's size.
pub const LETTER_WIDTH: f32 = 7.0 / 16.0;

fn window() -> Vec2 {
    vec2(screen_width(), screen_height()).max(Vec2::ONE)
}

fn stage_scale() -> f32 {
    (window() / STAGE.size()).min_element()
}

/// The point of the stage under a point of the window.
pub fn on_stage(point: Vec2) -> Vec2 {
    STAGE.center() + (point - window() / 2.0) / stage_scale()
}

/// From now on, draws the stage's middle at `middle`, and everything `scale` times its size.
pub fn look(middle: Vec2, scale: f32) {
    let target = STAGE.center() + (STAGE.center() - middle) / scale;
    let zoom = 2.0 * scale * stage_scale() / window();
    set_camera(&Camera2D { target, zoom, ..Camera2D::default() });
}

/// A colour that is `share` of the way from one to another.
pub fn mix(from: Color, to: Color, share: f32) -> Color {
    Color::from_vec(from.to_vec().lerp(to.to_vec(), share))
}

pub fn around(middle: Vec2, size: Vec2) -> Rect {
    Rect::new(middle.x - size.x / 2.0, middle.y - size.y / 2.0, size.x, size.y)
}

pub fn inset(area: Rect, by: f32) -> Rect {
    around(area.center(), area.size() - 2.0 * by)
}

pub fn fill(area: Rect, colour: Color) {
    draw_rectangle(area.x, area.y, area.w, area.h, colour);
}

/// Fills the triangles between `middle` and each two neighbours on `rim`.
pub fn fan(middle: Vec2, rim: impl Iterator<Item = Vec2>, colour: Color) {
    let vertex = |at: Vec2| Vertex::new(at.x, at.y, 0.0, 0.0, 0.0, colour);
    let vertices = Vec::from_iter(std::iter::once(middle).chain(rim).map(vertex));
    let indices = (2..vertices.len() as u16).flat_map(|last| [0, last - 1, last]).collect();
    draw_mesh(&Mesh { vertices, indices, texture: None });
}

pub fn rounded(area: Rect, radius: f32, colour: Color) {
    let core = inset(area, radius.min(area.size().min_element() / 2.0));
    let (left, top, right, bottom) = (core.left(), core.top(), core.right(), core.bottom());
    let corners = [vec2(right, bottom), vec2(left, bottom), vec2(left, top), vec2(right, top)];
    let rim = (0..=20).map(|point| {
        let (corner, step) = (point / 5 % 4, point % 5);
        let angle = (corner * 4 + step) as f32 * TAU / 16.0;
        corners[corner] + Vec2::from_angle(angle) * (core.x - area.x)
    });
    fan(area.center(), rim, colour);
}

/// A block with a darker lip, so that it seems to stand out from the board.
pub fn tile(area: Rect, radius: f32, colour: Color) {
    rounded(area, radius, mix(colour, NIGHT.with_alpha(colour.a), 0.35));
    rounded(Rect { h: area.h * 0.86, ..area }, radius, colour);
}

pub fn disc(middle: Vec2, radius: f32, colour: Color) {
    draw_poly(middle.x, middle.y, 28, radius, 0.0, colour);
}

/// One line of text, whose left side is centred on `at`.
pub fn text(line: &str, at: Vec2, size: f32, color: Color) {
    // Few sizes are rasterised, so that resizing the window cannot fill the font's texture.
    let pixels = FONT_PIXELS * (size * stage_scale() / FONT_PIXELS).ceil().clamp(1.0, 6.0);
    let style = TextParams {
        font_size: pixels as u16,
        font_scale: size / pixels,
        color,
        ..Default::default()
    };
    draw_text_ex(line, at.x.round(), (at.y + size / 4.0).round(), style);
}

pub fn text_width(line: &str, size: f32) -> f32 {
    line.chars().count() as f32 * size * LETTER_WIDTH
}

pub fn centred(line: &str, middle: Vec2, size: f32, colour: Color) {
    text(line, middle - vec2(text_width(line, size) / 2.0, 0.0), size, colour);
}

/// A figure under its label.
pub fn figure(label: &str, value: impl ToString, top: Vec2) {
    centred(label, top, 16.0, MUTED);
    centred(&value.to_string(), top + vec2(0.0, 28.0), 32.0, INK);
}

/// A message over the middle of the board, with room for a button under it.
pub fn banner(title: &str, detail: &str) {
    let card = around(STAGE.center(), vec2(440.0, 200.0));
    rounded(inset(card, -2.0), 18.0, RAISED);
    rounded(card, 16.0, PANEL);
    centred(title, card.center() - vec2(0.0, 54.0), 48.0, AMBER);
    centred(detail, card.center() - vec2(0.0, 8.0), 16.0, INK);
}

/// Where a [`banner`]'s button goes.
pub const BANNER_BUTTON: Rect = Rect { x: 400.0, y: 346.0, w: 160.0, h: 44.0 };
