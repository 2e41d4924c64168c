"""Tables that users upload: storing, previewing and scoring them."""
