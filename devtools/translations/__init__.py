"""Extraction of translatable messages, and maintenance of the gettext catalogues."""
