"""The text: references, display words, and each word's lawful pronunciations."""
