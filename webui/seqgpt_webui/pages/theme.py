"""Colours and type. Fonts are the system's, so the page fetches nothing from outside."""

import gradio as gr

_SANS = [
    "system-ui",
    "Segoe UI",
    "PingFang SC",
    "Microsoft YaHei",
    "Noto Sans CJK SC",
    "sans-serif",
]
_MONO = ["ui-monospace", "SFMono-Regular", "Consolas", "monospace"]

THEME = gr.themes.Base(
    primary_hue="teal",
    neutral_hue="slate",
    radius_size="md",
    font=[gr.themes.Font(name) for name in _SANS],
    font_mono=[gr.themes.Font(name) for name in _MONO],
).set(
    body_background_fill="*neutral_50",
    body_background_fill_dark="*neutral_950",
    body_text_color_subdued="*neutral_600",
    block_background_fill="white",
    block_background_fill_dark="*neutral_900",
    block_title_text_color="*neutral_700",
    block_title_text_weight="600",
    block_info_text_color="*neutral_500",
    border_color_primary_dark="*neutral_800",
    color_accent="*primary_600",
    input_background_fill="*neutral_50",
    input_background_fill_dark="*neutral_950",
    input_border_width="1px",
    input_border_color_focus="*primary_500",
    input_border_color_focus_dark="*primary_500",
    button_primary_background_fill="*primary_700",
    button_primary_background_fill_hover="*primary_800",
    button_primary_background_fill_dark="*primary_700",
    button_primary_background_fill_hover_dark="*primary_600",
    button_primary_text_color="white",
    button_secondary_background_fill="white",
    button_secondary_background_fill_hover="*neutral_100",
    button_secondary_background_fill_dark="*neutral_900",
    button_secondary_background_fill_hover_dark="*neutral_800",
    button_secondary_border_color="*neutral_300",
    button_secondary_border_color_dark="*neutral_700",
    button_cancel_background_fill="#b91c1c",
    button_cancel_background_fill_hover="#991b1b",
    button_cancel_background_fill_dark="#b91c1c",
    button_cancel_background_fill_hover_dark="#991b1b",
    button_cancel_text_color="white",
    button_cancel_text_color_hover="white",
    button_border_width="1px",
    button_border_width_dark="1px",
    button_large_text_size="*text_md",
)
