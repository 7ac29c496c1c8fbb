"""What an MoTBF is: its bases, its pieces and their calculus."""
