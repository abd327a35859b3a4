from . import classification as classification
from . import few_bags as few_bags
from . import mistakes as mistakes
from . import prototypes as prototypes
from . import result as result
from . import verdict as verdict
