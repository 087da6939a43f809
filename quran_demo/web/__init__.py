"""The page: its layout, its routes and the rendering of a report."""
