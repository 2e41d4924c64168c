import java.io.*;
import java.nio.charset.StandardCharsets;
import java.util.*;
import org.javarosa.core.model.FormDef;
import org.javarosa.core.model.data.*;
import org.javarosa.core.model.data.helper.Selection;
import org.javarosa.core.model.instance.*;
import org.javarosa.xform.util.XFormUtils;

/** Fills in forms with JavaRosa, the engine of ODK Collect. Each line is a command, parted by tabs. */
public class FillIn {
  public static void main(String[] none) throws Exception {
    new org.javarosa.model.xform.XFormsModule().registerModule();
    var lines = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    FormDef form = null;
    for (String line; (line = lines.readLine()) != null; ) {
      String[] parts = line.replace('\u001e', '\n').split("\t", -1);
      if (parts[0].equals("open")) {
        form = XFormUtils.getFormFromInputStream(new FileInputStream(parts[1]));
        form.initialize(true, new InstanceInitializationFactory());
        continue;
      }
      TreeElement node = form.getMainInstance().getRoot().getChild(parts[1], 0);
      switch (parts[0]) {
        case "value" -> System.out.println("=" + (node.getValue() == null ? "" : node.getValue().getValue()));
        case "shown" -> System.out.println("=" + (node.isRelevant() ? 1 : 0));
        case "blank" -> form.setValue(null, node.getRef(), true);
        case "number" -> form.setValue(new DecimalData(Double.parseDouble(parts[2])), node.getRef(), true);
        case "choice" -> form.setValue(new SelectOneData(new Selection(parts[2])), node.getRef(), true);
        default -> form.setValue(new StringData(parts[2]), node.getRef(), true);
      }
    }
  }
}
