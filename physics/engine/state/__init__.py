"""Plain records of bodies, shapes, contacts, joints and a world's settings."""
