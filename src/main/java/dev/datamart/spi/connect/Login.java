package dev.datamart.spi.connect;

/** A user and password. Prints neither. */
public record Login(String username, String password, boolean ofProcess) {
    /** Stands for the identity that the process has from its environment, which no Secret can. */
    public static final Login OF_PROCESS = new Login("", "", true);

    public Login(String username, String password) {
        this(username, password, false);
    }

    @Override
    public String toString() {
        return "Login[hidden]";
    }
}
