"""Why a prompt got what it got."""
