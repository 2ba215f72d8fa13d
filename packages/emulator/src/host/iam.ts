import { z } from "zod";

const binding = z.looseObject({
  role: z.string(),
  members: z.array(z.string()),
  condition: z.looseObject({ expression: z.string() }).optional(),
});

export const iamPolicy = z.object({ bindings: z.array(binding).optional() });

export type Binding = z.output<typeof binding>;
export type IamPolicy = z.output<typeof iamPolicy>;
