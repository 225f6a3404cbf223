"""What is kept between prompts: conversations, the open question, the log and traces."""
