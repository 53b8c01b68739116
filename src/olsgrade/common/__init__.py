"""What every other part uses: errors, files, CSV tables, messages and flags."""
