"""Extract the prose of web pages, Markdown, books and subtitles."""
