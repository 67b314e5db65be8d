"""What a plugin may register: learners, datasets and search strategies."""
