"""What an instructor does with a class's results: the week's steps, marking, reports and the quiz."""
