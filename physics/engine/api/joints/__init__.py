"""One public class for each kind of joint."""
