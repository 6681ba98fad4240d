// For libraries that are no plug-in.
