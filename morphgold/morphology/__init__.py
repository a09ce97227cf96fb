"""Pure morphology: analyses, scripts, language packs, gold resolution and metrics."""
