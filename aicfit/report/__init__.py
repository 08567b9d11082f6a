"""Results for people and for programs. Views arrange a result, formats write it, and plots draw it."""
