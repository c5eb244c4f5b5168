"""From users' files to audited lines and batches."""
