"""Reading what a folder, a repository, an archive or a site offers."""
