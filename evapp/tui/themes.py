"""evapp's own dark and light themes. The command palette offers Textual's too."""

from textual.theme import Theme

DARK = Theme(
    "evapp-dark",
    primary="#7aa2f7",
    secondary="#bb9af7",
    accent="#f5b95f",
    success="#8fd18a",
    warning="#e8a06a",
    error="#f7768e",
    foreground="#d7dcec",
    background="#14161f",
    surface="#1b1e2b",
    panel="#272c3f",
    variables={
        "block-cursor-background": "#34436e",
        "block-cursor-foreground": "#f2f4fb",
        "block-cursor-blurred-background": "#272c3f",
        "block-cursor-text-style": "none",
        "footer-background": "#1b1e2b",
    },
)
LIGHT = Theme(
    "evapp-light",
    primary="#2f62c9",
    secondary="#7a4bc2",
    accent="#c26a00",
    success="#2c8a45",
    warning="#b8561b",
    error="#c9304d",
    foreground="#242838",
    background="#fbfaf7",
    surface="#f0eee8",
    panel="#e1dfd8",
    dark=False,
    variables={
        "block-cursor-background": "#cddbf8",
        "block-cursor-foreground": "#12141c",
        "block-cursor-blurred-background": "#e6e4dd",
        "block-cursor-text-style": "none",
        "footer-background": "#f0eee8",
        "footer-key-foreground": "#a85a00",
    },
)
