package dev.datamart.support;

import java.util.Locale;

/** Wording that messages share. */
public final class Words {
    private Words() {}

    /** As in "1 row" and "2 rows", for a noun whose plural ends in s. */
    public static String count(long number, String noun) {
        return number + " " + inflected(number, noun);
    }

    /** With thousands grouped, as in "1,200 rows". */
    public static String groupedCount(long number, String noun) {
        return String.format(Locale.ROOT, "%,d %s", number, inflected(number, noun));
    }

    private static String inflected(long number, String noun) {
        return number == 1 ? noun : noun + "s";
    }
}
