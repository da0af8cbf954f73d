"""How torch_npu's outputs show the texts that have a part for each argument or frame."""


def on_lines(text: str) -> str:
    return text.replace(";", ";\r\n")
