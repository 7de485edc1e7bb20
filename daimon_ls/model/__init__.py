"""Plain data and pure rules. Nothing here touches a file or a process."""
