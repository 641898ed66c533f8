"""Answers in plain sentences and as files, which the pages and the commands share. Nothing here is Markdown."""
