"""What `markfetch doctor` checks and suggests."""
