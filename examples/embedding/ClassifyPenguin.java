import java.util.HashMap;
import java.util.Map;

/** Calls the generated class both ways. */
public final class ClassifyPenguin {
    public static void main(String[] args) {
        // Typed: a field that is left unset is missing.
        Penguins.Input bird = new Penguins.Input();
        bird.island = "Biscoe";
        bird.billLengthMm = 47.5;
        bird.billDepthMm = 15.0;
        System.out.println(Penguins.predict(bird));

        // Raw: cells by column name, as a CSV reader or a web form gives them.
        Map<String, String> row = new HashMap<>();
        row.put("island", "Dream");
        row.put("bill_length_mm", "49.0");
        row.put("bill_depth_mm", "18.5");
        row.put("flipper_length_mm", "195");
        row.put("body_mass_g", "3800");
        row.put("sex", "");
        System.out.println(Penguins.predict(row) + " " + Penguins.predictProba(row));
    }
}
