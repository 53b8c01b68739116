"""The screens. A GET shows one. A POST calls one step of `teaching.steps`, and tells the browser where to go next."""
