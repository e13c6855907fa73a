//! The panels' look, taken from the theme.

use egui::{Color32, Context, CornerRadius, Stroke, TextStyle, Visuals, vec2};

use crate::render::Theme;

pub fn colour(rgb: u32) -> Color32 {
    Color32::from_rgb((rgb >> 16) as u8, (rgb >> 8) as u8, rgb as u8)
}

pub fn apply(context: &Context, theme: Theme) {
    let palette = theme.palette();
    let ground = colour(palette.dead);
    let accent = colour(palette.accent);
    let ink = if palette.is_dark { Color32::WHITE } else { Color32::BLACK };
    let shade = |share: f32| ground.lerp_to_gamma(ink, share);
    let mut visuals = if palette.is_dark { Visuals::dark() } else { Visuals::light() };
    visuals.panel_fill = shade(0.05);
    visuals.window_fill = shade(0.06);
    visuals.extreme_bg_color = ground;
    visuals.window_stroke = Stroke::new(1.0, shade(0.2));
    visuals.selection.bg_fill = ground.lerp_to_gamma(accent, if palette.is_dark { 0.42 } else { 0.3 });
    visuals.selection.stroke = Stroke::new(1.0, ink);
    visuals.slider_trailing_fill = true;
    visuals.error_fg_color = colour(if palette.is_dark { 0xff7ab8 } else { 0xb0125c });
    let widgets = &mut visuals.widgets;
    widgets.noninteractive.bg_stroke.color = shade(0.14);
    for (widget, fill) in [
        (&mut widgets.noninteractive, 0.05),
        (&mut widgets.inactive, 0.13),
        (&mut widgets.hovered, 0.22),
        (&mut widgets.open, 0.18),
    ] {
        widget.bg_fill = shade(fill);
        widget.weak_bg_fill = shade(fill);
        widget.corner_radius = CornerRadius::same(4);
        widget.fg_stroke.color = shade(0.8 + fill / 2.0);
    }
    context.set_theme(if palette.is_dark { egui::Theme::Dark } else { egui::Theme::Light });
    context.all_styles_mut(|style| {
        style.visuals = visuals.clone();
        style.spacing.button_padding = vec2(7.0, 3.0);
        style.spacing.item_spacing = vec2(6.0, 5.0);
        style.spacing.interact_size.y = 21.0;
        style.interaction.selectable_labels = false;
        style.text_styles.insert(TextStyle::Small, egui::FontId::proportional(11.0));
    });
}
